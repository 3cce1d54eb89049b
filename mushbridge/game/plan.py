"""The steps that set a game up. Install runs the ones still needed; --print lists them all.

No step names a dbref: the keeper's attributes lead to the object and the room, so the same commands
work whether they are sent or pasted.
"""

import re
import secrets
from dataclasses import dataclass

from mushbridge.game import batch, softcode, wire
from mushbridge.game.dialect import Commands, Dialect
from mushbridge.game.steps import Need, Step, at_least, flag
from mushbridge.game.tablecopy import TableCopy

MASTER_ROOM = "#[edit(config(master_room),#,)]"
_LINE_NEEDED = 7900
# What a function gives, even with no arguments, if it may not be used.
_BARRED = "^#-1 PERMISSION DENIED|^#-1 FUNCTION.*NOT FOUND|^#-1 FUNCTION DISABLED"
# The object does without the first four where a server lacks them. The last always says no.
_UNTRIED_FUNCTIONS = {"listrlevels", "rxlevel", "txlevel", "chkreality", "lpowers"}
FUNCTION_LIMIT = at_least(
    "function_invocation_limit", wire.LEAST_FUNCTION_LIMIT, "for the longest reply"
)
SECRECY = Need(
    "secret",
    "strmatch(strmatch([objeval({bot},get({bridge}/SECRET))],get({bridge}/SECRET)),0)",
    "Any player can read the object's SECRET attribute.",
    "Take 'visual' out of user_attr_access in the server's config, and off that attribute's name.",
)


def new_secret() -> str:
    """Also serves as a password: some servers want both letter cases and a digit."""
    return f"Mb7{secrets.token_hex(14)}"


@dataclass(frozen=True)
class Plan:
    dialect: Dialect
    bot: str
    password: str
    secret: str
    command: str
    prefix: str
    # Without one, the game gets its copy of the table from the daemon.
    table: TableCopy | None = None
    also: str = ""
    prove: bool = True
    # Once known, the object's dbref shortens every check.
    dbref: str | None = None

    @property
    def keeper(self) -> str:
        """The object's owner: an owner can edit its object, so it must be nobody who logs in."""
        return f"{self.bot.replace(' ', '')[:9]}Keeper"

    @property
    def commands(self) -> Commands:
        return softcode.commands(self.dialect, self.command, self.prove, self.also)

    def fill(self, text: str) -> str:
        places = {
            "{keeper}": f"*{self.keeper}",
            "{bot}": f"*{self.bot}",
            "{bridge}": self.dbref or f"[get(*{self.keeper}/MUSHBRIDGE.OBJECT)]",
            "{room}": f"[get(*{self.keeper}/MUSHBRIDGE.ROOM)]",
        }
        for place, value in places.items():
            text = text.replace(place, value)
        return text

    def needs(self) -> list[Need]:
        """What the game must provide, whatever is installed on it."""
        return [
            Need(
                "digest",
                f"strmatch(digest(sha1,dice),{softcode.digest('dice')})",
                "This server has no working digest() function, which signs every request.",
                "Use a newer version, built with SSL. docs/servers.md lists those that work.",
            ),
            Need(
                "buffers",
                f"eq(strlen(repeat(x,{_LINE_NEEDED})),{_LINE_NEEDED})",
                "This server was built with buffers under 8,000 bytes, which is too few.",
                "Build it with larger ones.",
            ),
            Need(
                "master room",
                f"not(strmatch({MASTER_ROOM},#-1))",
                "This game has no master room, where global commands live.",
                f"@dig one, then, with its number for N, {self.dialect.master_room_help}.",
            ),
            Need(
                "master room",
                f"not(strmatch(hasflag({MASTER_ROOM},jump_ok),1))",
                "The master room is JUMP_OK, so a player could leave an object there that reads "
                "every private roll.",
                "As a wizard, @set the master room !JUMP_OK.",
            ),
            FUNCTION_LIMIT,
            at_least("function_recursion_limit", 25, "for the object's code"),
            at_least("float_precision", 2, "to pace players' rolls", unlimited=-1),
            *self.dialect.settings,
            *self.dialect.needs(self.commands),
        ]

    def side_effects(self) -> Need:
        return Need(
            "side effects",
            self.dialect.side_effects,
            "The game has turned off side effects for set(), pemit() or oemit(), which the bridge "
            "object needs.",
            self.dialect.side_effects_help,
        )

    def functions(self) -> list[Need]:
        """That the object may use each function that its code does. A game can restrict any."""
        code = " ".join(self._code().values())
        used = set(re.findall(r"(?<=[\[(, ])([a-z][a-z0-9]*)\(", code)) - _UNTRIED_FUNCTIONS
        return [
            Need(
                f"{name}()",
                f"not(regmatch(objeval({{bridge}},[{name}()]),{_BARRED}))",
                f"The game does not let the bridge object use {name}().",
                "Lift that function's restriction in the server's config.",
            )
            for name in sorted(used)
        ]

    def keeper_step(self) -> Step:
        mark = self.dialect.keeper_mark
        create = f"@pcreate {self.keeper}={new_secret()}"
        check = f"cand(isdbref(num({{keeper}})),{mark.check})"
        commands = (create, *self._blank("{keeper}"), *mark.commands)
        return Step(f"the player {self.keeper}", check, commands)

    def bot_step(self) -> Step:
        identity = self._code()["ID"].replace("%0", "[num({bot})]")
        return Step(
            f"the player {self.bot}",
            f"cand(isdbref(num({{bot}})),strmatch(get({{keeper}}/MUSHBRIDGE.BOT),{identity}))",
            (
                f"@pcreate {self.bot}={self.password}",
                *self._blank("{bot}"),
                self.dialect.stored("{keeper}", "MUSHBRIDGE.BOT", identity),
            ),
        )

    def things(self) -> list[Step]:
        # An unguessable first name, so that nothing else of the wizard's is taken for the object.
        unique = f"mushbridge{secrets.token_hex(4)}"
        create, created = self.dialect.build("create", unique)
        dig, dug = self.dialect.build("dig", "Dice Booth")
        stored = self.dialect.stored
        return [
            Step(
                "the bridge object",
                self._kept("{bridge}", "thing"),
                (
                    *create,
                    stored("{keeper}", "MUSHBRIDGE.OBJECT", created),
                    *self._blank("{bridge}"),
                    "@name {bridge}=Dice Bridge",
                    "@chown {bridge}={keeper}",
                ),
            ),
            Step(
                "the bot's room",
                self._kept("{room}", "room"),
                (
                    *dig,
                    stored("{keeper}", "MUSHBRIDGE.ROOM", dug),
                    *self._blank("{room}"),
                    "@chown {room}={keeper}",
                    "@set {room}=floating",
                ),
            ),
        ]

    def _blank(self, target: str) -> list[str]:
        return [command.replace("{it}", target) for command in self.dialect.blank]

    def half_made(self) -> dict[str, str]:
        """Softcode that gives 1 for an object or a room that an install left unfinished."""
        names = {"{bridge}": "Dice Bridge", "{room}": "Dice Booth"}
        return {
            it: f"cand(isdbref({it}),strmatch(name({it}),{name}),strmatch(owner({it}),%#),"
            f"not(hasattr({it},SECRET)),not(hasflag({it},{self.dialect.doomed_flag})))"
            for it, name in names.items()
        }

    def strays(self, target: str) -> str:
        """Softcode for what one of our objects has that is harmful, and not of our choosing."""
        code = self._code()["STRAYS"].replace("%1", self.dialect.chosen[target])
        return f"[ifelse(isdbref(num({target})),{code.replace('%0', f'[num({target})]')},)]"

    def shedding(self) -> list[Step]:
        """The steps that take those away."""
        dialect, steps = self.dialect, []
        for target, chosen in dialect.chosen.items():
            flags = [f"!{f}" for f in dialect.harmful_flags.split() if f not in chosen.split()]
            commands = [dialect.unzone, "@parent {it}=", f"@set {{it}}={' '.join(flags)}"]
            commands += [f"@unlock/{lock} {{it}}" for lock in dialect.harmful_locks.split()]
            commands += [] if "powers" in chosen else [dialect.unpower]
            if target in ("{bot}", "{room}"):
                # Whoever controlled these could have left a command there to catch the bot's.
                commands.append("@wipe {it}")
            typed = tuple(command.replace("{it}", target) for command in commands)
            name = "the zone, parent, locks and flags of the dice's objects"
            steps.append(Step(name, f"not(words({self.strays(target)}))", typed))
        return steps

    def _kept(self, target: str, kind: str) -> str:
        """Owned by the keeper: a dbref that was recycled to someone else is never touched."""
        return (
            f"cand(isdbref({target}),hastype({target},{kind}),"
            f"strmatch(owner({target}),num({{keeper}})),"
            f"not(hasflag({target},{self.dialect.doomed_flag})))"
        )

    def settings(self) -> list[Step]:
        names = " ".join(self._checked())
        tag = wire.tag(self.secret)
        values = {"SECRET": self.secret, "LISTEN": f"{tag} *", "PREFIX": self.prefix}
        values["ALSO"] = self.also
        return [
            Step(
                "the removal of an earlier release's softcode",
                None,
                (
                    f"@dolist setdiff(get({{bridge}}/CODE),{names})=@wipe {{bridge}}/##",
                    *self.dialect.make_room,
                ),
            ),
            Step("the object's pace", "hasattr({bridge},PACE)", ("&PACE {bridge}=1 19",)),
            *(
                self._attribute(name, text)
                for name, text in (values | self._code() | {"CODE": names}).items()
            ),
            Step(
                "the bot's identity",
                "strmatch(get({bridge}/BOT),get({keeper}/MUSHBRIDGE.BOT))",
                (self.dialect.stored("{bridge}", "BOT", "[get({keeper}/MUSHBRIDGE.BOT)]"),),
            ),
            Step(
                "the object's note of the bot's room",
                "strmatch(get({bridge}/BOOTH),{room})",
                (self.dialect.stored("{bridge}", "BOOTH", "{room}"),),
            ),
            *self._booth(),
            *self.dialect.privileges,
            *self._clerk(),
            flag("{bridge}", "!halt !no_command", "the object's HALT and NO_COMMAND flags"),
            Step("the tags on the shelves", None, (f"think [u({{bridge}}/RETAG,{tag})]",)),
            self._attribute("TAG", tag),
            Step(
                "the object's counters",
                "gt(strlen(get({bridge}/EPOCH)),0)",
                ("think [u({bridge}/BEGIN)]",),
            ),
            *([self._table_step(self.table)] if self.table else []),
            Step(
                "the object's place in the master room",
                f"strmatch(loc({{bridge}}),{MASTER_ROOM})",
                (f"@teleport {{bridge}}={MASTER_ROOM}",),
            ),
            Step("the commands' hooks", None, self.dialect.hook(self.commands)),
        ]

    def _clerk(self) -> list[Step]:
        dialect, clerk = self.dialect, self.dialect.clerk
        knowing = Step(
            "the clerk's note of the bridge object",
            f"strmatch(get({clerk}/MUSHBRIDGE.BRIDGE),{{bridge}})",
            (dialect.stored(clerk, "MUSHBRIDGE.BRIDGE", "{bridge}"),),
        )
        code = softcode.clerks_attributes(dialect).items()
        return [knowing, *(_setting(clerk, *each, dialect.clerk_flags) for each in code)]

    def _booth(self) -> list[Step]:
        """Anything near the bot can catch its commands, and so read and swallow private rolls."""
        locks = ("enter", self.dialect.teleport_lock)
        locked = ",".join(f"strmatch(lock({{room}}/{lock}),*#0*)" for lock in locks)
        strangers = "setdiff(lcon({room}),[num({bot})] [num({keeper})])"
        start = f"#[edit(config({self.dialect.start_room}),#,)]"
        return [
            Step(
                "the bot's place in its locked room",
                f"cand({locked},strmatch(loc({{bot}}),{{room}}),"
                "strmatch(get({bot}/MUSHBRIDGE.OBJECT),{bridge}))",
                (
                    # On TinyMUX the lock stops wizards too.
                    f"@unlock/{self.dialect.teleport_lock} {{room}}",
                    "@link {bot}={room}",
                    "@teleport {bot}={room}",
                    "@teleport {keeper}={room}",
                    *(f"@lock/{lock} {{room}}=#0" for lock in locks),
                    self.dialect.stored("{bot}", "MUSHBRIDGE.OBJECT", "{bridge}"),
                ),
            ),
            Step("an empty room", None, (f"@dolist {strangers}=@teleport ##={start}",)),
        ]

    def _table_step(self, table: TableCopy) -> Step:
        """The same pieces that the daemon sends, as many to a command as fit."""
        commands = ["think "]
        for piece in table.pieces():
            item = batch.copy(piece, self.dialect).text.replace(",", r"\,")
            call = f"[u({{bridge}}/COPY,{item})]"
            if len(self.fill(commands[-1] + call).encode()) > self.dialect.line_bytes:
                commands.append("think ")
            commands[-1] += call
        live = "get({bridge}/TABLE)"
        check = (
            f"cand(strmatch({live},? {table.mark} *),"
            f"strmatch(u({{bridge}}/CHECKSUM,first({live})),{table.checksum}))"
        )
        return Step("the game's copy of the table", check, tuple(commands))

    def code_digest(self) -> str:
        """What the object's report gives when its code is this release's."""
        # Whole digests of every attribute would not fit in the game's buffer.
        starts = (softcode.digest(text)[:12] for text in self._checked().values())
        return softcode.digest(" ".join(starts))

    def _code(self) -> dict[str, str]:
        return softcode.attributes(self.dialect, self.command, self.prove, self.also)

    def _checked(self) -> dict[str, str]:
        return softcode.attributes(self.dialect, self.command, prove=False, also=self.also)

    def _attribute(self, name: str, text: str) -> Step:
        flags = self.dialect.public_flags if name in softcode.PUBLIC else ()
        if name.startswith(softcode.TYPED):
            flags = self.dialect.command_flags
        return _setting("{bridge}", name, text, flags)

    def script(self) -> str:
        """The whole set-up, for a wizard to paste."""

        def lines(steps: list[Step]) -> list[str]:
            return [self.fill(command) for step in steps for command in step.commands]

        return "\n".join(
            [
                f"@@ mushbridge for {self.dialect.name}. Paste as {self.dialect.wizard_rank}. "
                "It holds secrets. After 100 lines, a game takes one a second.",
                f"@@ Part 1, for a first install only. No player may be called {self.bot} or "
                f"{self.keeper}, and the game must have no {' or '.join(self.commands)}.",
                *lines([self.keeper_step(), self.dialect.quota, self.bot_step(), *self.things()]),
                "@@ Part 2, for a first install or an upgrade. It resets the staff lock.",
                *lines([*self.shedding(), *self.settings()]),
                self.dialect.save,
                self.fill("think The bridge object is {bridge}."),
                "",
            ]
        )


def _setting(target: str, name: str, text: str, flags: tuple[str, ...]) -> Step:
    """The step that gives one of our objects an attribute, with some attribute flags."""
    commands = [f"&{name} {target}={text}"]
    check = f"strmatch(digest(sha1,get({target}/{name})),{softcode.digest(text)[:12]}*)"
    if steps := [flag(f"{target}/{name}", each, "") for each in flags]:
        commands += [command for step in steps for command in step.commands]
        check = f"cand({','.join([check, *(str(step.check) for step in steps)])})"
    return Step(f"the {name} attribute", check, tuple(commands))
