"""The steps that set a game up. Install runs the ones still needed; --print lists them all.

No step names a dbref: the keeper's attributes lead to the object and the room, so the same commands
work whether they are sent or pasted.
"""

import secrets
from dataclasses import dataclass

from mushbridge.game import batch, softcode, wire
from mushbridge.game.dialect import Commands, Dialect, Need, Step, flag
from mushbridge.game.tablecopy import TableCopy

MASTER_ROOM = "#[edit(config(master_room),#,)]"
_LINE_NEEDED = 7900
_LIMIT = "first(config(function_invocation_limit))"
FUNCTION_LIMIT = Need(
    "function limit",
    f"ifelse(isnum({_LIMIT}),gte({_LIMIT},{wire.LEAST_FUNCTION_LIMIT}),1)",
    "The game's function_invocation_limit is too low for the longest reply.",
    f"Raise it to {wire.LEAST_FUNCTION_LIMIT} or more in the server's config.",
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

    def keeper_step(self) -> Step:
        mark = self.dialect.keeper_mark
        create = f"@pcreate {self.keeper}={new_secret()}"
        check = f"cand(isdbref(num({{keeper}})),{mark.check})"
        return Step(f"the player {self.keeper}", check, (create, *mark.commands))

    def bot_step(self) -> Step:
        identity = self._code()["ID"].replace("%0", "[num({bot})]")
        return Step(
            f"the player {self.bot}",
            f"cand(isdbref(num({{bot}})),strmatch(get({{keeper}}/MUSHBRIDGE.BOT),{identity}))",
            (
                f"@pcreate {self.bot}={self.password}",
                self.dialect.stored("{keeper}", "MUSHBRIDGE.BOT", identity),
            ),
        )

    def things(self) -> list[Step]:
        # An unguessable first name, so that nothing the wizard carries can be taken for the object.
        unique = f"mushbridge{secrets.token_hex(4)}"
        dig, dug = self.dialect.dig("Dice Booth")
        stored = self.dialect.stored
        return [
            Step(
                "the bridge object",
                self._kept("{bridge}", "thing"),
                (
                    f"@create {unique}",
                    stored("{keeper}", "MUSHBRIDGE.OBJECT", f"[num({unique})]"),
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
                    "@chown {room}={keeper}",
                    "@set {room}=floating",
                ),
            ),
        ]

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
        values = {"SECRET": self.secret, "TAG": tag, "LISTEN": f"{tag} *", "PREFIX": self.prefix}
        values["ALSO"] = self.also
        return [
            Step(
                "the removal of an earlier release's softcode",
                None,
                (f"@dolist setdiff(get({{bridge}}/CODE),{names})=@wipe {{bridge}}/##",),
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
            *self._booth(),
            *self.dialect.privileges,
            flag("{bridge}", "!halt !no_command", "the object's HALT and NO_COMMAND flags"),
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
        return softcode.digest(" ".join(map(softcode.digest, self._checked().values())))

    def _code(self) -> dict[str, str]:
        return softcode.attributes(self.dialect, self.command, self.prove, self.also)

    def _checked(self) -> dict[str, str]:
        return softcode.attributes(self.dialect, self.command, prove=False, also=self.also)

    def _attribute(self, name: str, text: str) -> Step:
        commands = [f"&{name} {{bridge}}={text}"]
        check = f"strmatch(digest(sha1,get({{bridge}}/{name})),{softcode.digest(text)[:12]}*)"
        names = self.dialect.public_flags if name in softcode.PUBLIC else ()
        if name.startswith(softcode.TYPED):
            names = self.dialect.command_flags
        if flags := [flag(f"{{bridge}}/{name}", each, "") for each in names]:
            commands += [command for step in flags for command in step.commands]
            check = f"cand({','.join([check, *(str(step.check) for step in flags)])})"
        return Step(f"the {name} attribute", check, tuple(commands))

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
                *lines([self.keeper_step(), self.bot_step(), *self.things()]),
                "@@ Part 2, for a first install or an upgrade. It resets the staff lock.",
                *lines(self.settings()),
                self.dialect.save,
                self.fill("think The bridge object is {bridge}."),
                "",
            ]
        )
