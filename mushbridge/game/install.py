"""Carrying out a plan on a live game, as a wizard, and undoing it."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatch

from mushbridge.basics.errors import Refusal
from mushbridge.basics.words import count, listed
from mushbridge.game.plan import MASTER_ROOM, SECRECY, Plan, new_secret
from mushbridge.game.softcode import PROVE, digest
from mushbridge.game.steps import Login, Step, Typist, quoted

# The object's lists of what only a daemon can finish. See conf/softcode/shelves.mush.
_SHELVES = {
    "offline roll": ("KEPT", "KEPT.NEW", "KEPT.SENT"),
    "unanswered call": ("CALLS", "CALLS.SENT", "CALLS.ANSWERED"),
    "possible refund": ("PAID", "PAID.NEW", "PAID.DUE"),
}
# How the names start of what the object keeps, besides its code. bridge.mush says what each is.
_KEPT_ON_THE_OBJECT = """
SECRET TAG BOT BOOTH PREFIX CODE ALSO LISTEN RELAY PACE SETTLED HIGHEST EPOCH COUNT ENDS NOTES
RECENT HUSHED BEAT DAEMON DUE UNREAD WOKEN TABLE CALLS KEPT PAID ANSWER QUEUERS CREATED MODIFIED
NOTICES AWAY ALERTED CLERK SETUP
""".split()


class Installer:
    """`survey` first, and then `install`; or else `uninstall`.

    After a survey, `exposed` lists whatever may have let a player read the plan's secret. After an
    install that failed, `undone` says whether the game is as it was.
    """

    def __init__(self, wizard: Login, plan: Plan, say: Callable[[str], None]) -> None:
        self._wizard, self._plan, self._say = wizard, plan, say
        self._typist = Typist(wizard, lambda text: self._plan.fill(text), plan.dialect.line_bytes)
        # Commands that were ours, and no longer will be.
        self._dropped: list[str] = []
        self._is_first = self.undone = False
        self.exposed: list[str] = []

    async def survey(self, old_command: str | None = None, take_over: bool = False) -> None:
        """Refuse, before anything is changed, a game where the bridge cannot or should not go.

        `old_command` is what the config had players type until now, if it knows this game.
        """
        plan, typist = self._plan, self._typist
        await self._require_wizard()
        await typist.require([*replace(plan, prove=False).needs(), plan.side_effects()])
        for name, step in ((plan.keeper, plan.keeper_step()), (plan.bot, plan.bot_step())):
            if await typist.holds(f"cand(isdbref(num(*{name})),not({step.check}))"):
                raise Refusal(
                    f"The game has a player called {name} that install did not make. "
                    "Choose another name for the bot with --bot."
                )
        self._is_first = not await typist.holds("cand(isdbref({bridge}),hasattr({bridge},SECRET))")
        if not (self._is_first or take_over or old_command):
            raise Refusal(
                "This game already has the bridge, set up from another config or under another "
                "name. Nothing was changed. Use that config, with --config; or if it is lost, add "
                "--take-over, which locks out any daemon that still uses it."
            )
        await self._survey_commands(old_command)
        has_our_secret = f"strmatch(digest(sha1,get({{bridge}}/SECRET)),{digest(plan.secret)})"
        if not self._is_first and await typist.holds(has_our_secret):
            strays = await typist.ask(*map(plan.strays, plan.dialect.chosen))
            self.exposed = sorted({word for each in strays for word in each.split()})

    async def _survey_commands(self, old_command: str | None) -> None:
        plan, typist = self._plan, self._typist
        if rival := await self._rival(plan.command):
            raise Refusal(
                f"The game already has a {plan.command} command, in {rival}. Nothing was changed. "
                "Choose another name with --command, such as: --command +dice"
            )
        if plan.also and (rival := await self._rival(plan.also)):
            raise Refusal(
                f"The game already has a {plan.also} command, in {rival}. Nothing was changed. "
                "Remove that one first, or do without it: --also ''"
            )
        if rival := await self._rival(PROVE):
            self._plan = replace(plan, prove=False)
            self._say(f"The game keeps its own {PROVE} ({rival}); ours is {plan.command}/prove.")
        # Only now is it known whether +prove is ours.
        await typist.require(plan.dialect.needs(self._plan.commands))
        was = (old_command, await self._installed_also())
        self._dropped = [old for old in was if old and old not in self._plan.commands]
        if not self._plan.prove and await typist.holds("hasattr({bridge},ON.PROVE)"):
            self._dropped.append(PROVE)
        if self._dropped:
            await typist.require(plan.dialect.unhook_needs)

    async def install(self, secret: str | None = None) -> None:
        """`secret` takes the place of the plan's. A first install that fails leaves nothing."""
        self._plan = replace(self._plan, secret=secret or self._plan.secret)
        try:
            await self._set_up()
        except Refusal as refusal:
            said = str(refusal).replace(self._plan.secret, "***")
            with suppress(Refusal):
                await self._discard_half_made()
                if self._is_first:
                    await self._remove(lambda news: None)
                    self.undone = True
            left = "Nothing was left in the game." if self.undone else "It is safe to try again."
            raise Refusal(f"{said}\n{left}") from None

    async def _set_up(self) -> None:
        plan, typist = self._plan, self._typist
        await typist.take([plan.keeper_step()])
        await self._discard_half_made()
        await typist.take([plan.dialect.quota, plan.bot_step(), *plan.things()])
        (bridge,) = await typist.ask("{bridge}")
        self._plan = replace(plan, dbref=bridge)
        await typist.run(c for old in self._dropped for c in plan.dialect.unhook(old))
        if PROVE in self._dropped:
            await typist.run(["@wipe {bridge}/ON.PROVE*"])
        changed = await typist.take(plan.shedding())
        password = Step("the bot's password", None, (f"@newpassword {{bot}}={plan.password}",))
        changed += await typist.take([password, *plan.settings()])
        # The object may be denied what a wizard is allowed.
        await typist.require([replace(plan.side_effects(), check="u({bridge}/CAN.ACT)"), SECRECY])
        await typist.require(plan.functions())
        self._say(f"The bridge object is {bridge}, owned by {plan.keeper}; the bot is {plan.bot}.")
        self._say(f"Checked the softcode, flags and queue settings; {changed} needed setting.")
        await self._save()
        for caution in await typist.lacking(plan.dialect.cautions):
            self._say(f"Note: {caution.fault} {caution.mend}")
        if self.exposed:
            await self._say_what_to_look_over(bridge)
        if advice := plan.dialect.server_config(plan.commands, bridge):
            self._say(advice)

    async def _say_what_to_look_over(self, bridge: str) -> None:
        names = await self._wizard.think(f"[setdiff(ucstr(lattr({bridge})),get({bridge}/CODE))]")
        ours = (*_KEPT_ON_THE_OBJECT, "GM.TICKETS", "ON.PROVE")
        others = [n for n in names.split() if not any(f"{n}.".startswith(f"{o}.") for o in ours)]
        self._say(
            f"The dice's objects had what a player could use against them: {listed(self.exposed)}. "
            "That is taken away, and the secret is replaced.\n"
            f"Now examine {bridge}. Check that your staff set its locks"
            f"{f', and these attributes: {listed(others)}' if others else ''}. If they did not, "
            "remove them, delete the secret from the config, and run install again."
        )

    async def uninstall(self, discard: bool = False) -> None:
        """`discard` allows it while the object still holds offline rolls or calls."""
        await self._require_wizard()
        plan = self._plan = replace(self._plan, also=await self._installed_also())
        if await self._typist.unmet([plan.keeper_step()]):
            raise Refusal(f"This game has no bridge with a bot called {plan.bot}.")
        await self._typist.require(plan.dialect.unhook_needs)
        if not discard and not await self._typist.unmet(plan.things()[:1]):
            await self._require_empty_shelves()
        await self._discard_half_made()
        await self._remove(self._say)
        await self._save()
        if advice := plan.dialect.server_cleanup(plan.commands):
            self._say(advice)

    async def _remove(self, say: Callable[[str], None]) -> None:
        """Take out whatever there is of the bridge."""
        plan, typist, dialect = self._plan, self._typist, self._plan.dialect
        (bridge, room), bot = plan.things(), plan.bot_step()
        parts = {
            bridge: ("{bridge}", dialect.destroy_thing),
            bot: ("{bot}", dialect.destroy_player),
            room: ("{room}", dialect.destroy_thing),
            plan.keeper_step(): ("{keeper}", dialect.destroy_player),
        }
        missing = await typist.unmet(list(parts))
        if bot not in missing:
            # PennMUSH will not destroy a connected player, and a daemon would log straight back in.
            await typist.run([f"@newpassword {{bot}}={new_secret()}", "@boot {bot}"])
            await self._wizard.pause(1.5)
        if bridge not in missing:
            for command, attributes in plan.commands.items():
                if await typist.holds(f"hasattr({{bridge}},{attributes[0]})"):
                    await typist.run(dialect.unhook(command))
        await typist.run(dialect.tidy)
        for step, (target, destroy) in parts.items():
            if step not in missing:
                (dbref,) = await typist.ask(f"num({target})")
                heard = await typist.run(command.format(target=dbref) for command in destroy)
                if not await typist.unmet([step]):
                    raise Refusal(f"Could not remove {step.name}.{quoted(heard)}")
                say(f"Removed {step.name} ({dbref}).")

    async def _discard_half_made(self) -> None:
        checks, destroy = self._plan.half_made(), self._plan.dialect.destroy_thing
        for target, answer in zip(checks, await self._typist.ask(*checks.values()), strict=True):
            if answer == "1":
                await self._typist.run(command.format(target=target) for command in destroy)

    async def _installed_also(self) -> str:
        """The command's second name as the game has it, which the config may no longer say."""
        (name,) = await self._typist.ask("ifelse(isdbref({bridge}),get({bridge}/ALSO),)")
        return name if re.fullmatch(r"[+@.]?[\w-]+", name) else ""

    async def _require_empty_shelves(self) -> None:
        for what, lists in _SHELVES.items():
            entries = ",".join(f"get({{bridge}}/{name})" for name in lists)
            (held,) = await self._typist.ask(f"words(cat({entries}))")
            if int(held):
                raise Refusal(
                    f"The game still holds {count(int(held), what)}, which would be lost. Nothing "
                    "was removed. Run the daemon for a minute first, or add --discard."
                )

    async def _require_wizard(self) -> None:
        dialect = self._plan.dialect
        if not await self._typist.holds(dialect.is_wizard):
            raise Refusal(f"That character is not {dialect.wizard_rank}; this needs one.")
        await self._typist.require(dialect.installer_needs)

    async def _save(self) -> None:
        heard = await self._typist.run([self._plan.dialect.save])
        if any("Permission denied" in line or "Sorry" in line for line in heard):
            raise Refusal(f"The game would not save its database.{quoted(heard)}")
        self._say("Saved the game's database.")

    async def _rival(self, command: str) -> str | None:
        """Where the master room already answers this command, other than on our own object."""
        word = re.sub(r"^\W+", "", command)
        listing = await self._wizard.think(
            self._plan.fill(
                f"[iter(iter([setdiff(lcon({MASTER_ROOM}),{{bridge}})] {MASTER_ROOM},"
                f"{self._plan.dialect.lineage}),"
                f"iter(edit(grepi(itext(0),*,{word}),%,,%b),"
                "ifelse(strmatch(get([itext(1)]/[itext(0)]),$*),"
                "[itext(1)]/[itext(0)]=[left(before(get([itext(1)]/[itext(0)]),:),80)]<>,)))]"
            )
        )
        for place, pattern in re.findall(r"(#\d+/\S+?)=\$(.*?)<>", listing):
            if claims(pattern, command):
                return str(place)
        return None


def claims(pattern: str, command: str) -> bool:
    """Whether a $-command's pattern, wildcard or regular expression, would answer `command`."""
    typed = [f"{command}{rest}".lower() for rest in ("", " 6", "/help")]
    bare = re.sub(r"^(\(\?\w+\)|\^)+|\\(?=\W)|\[(?=\W\])|(?<=\[\W)\]", "", pattern.lower())
    if re.match(rf"{re.escape(typed[0])}(?![\w-])", bare):
        return True
    if pattern.startswith(("^", "(?")):
        with suppress(re.error):
            return any(re.match(pattern, line, re.IGNORECASE) for line in typed)
    return any(fnmatch(line, pattern.lower().replace("[", "[[]")) for line in typed)
