"""Carrying out a plan on a live game, as a wizard, and undoing it."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatch
from typing import Protocol

from mushbridge.basics.errors import Refusal
from mushbridge.basics.words import count
from mushbridge.game.dialect import Need, Step
from mushbridge.game.plan import MASTER_ROOM, Plan, new_secret
from mushbridge.game.softcode import PROVE

# The object's lists of what only a daemon can finish. See conf/softcode/shelves.mush.
_SHELVES = {
    "offline roll": ("KEPT", "KEPT.NEW", "KEPT.SENT"),
    "unanswered call": ("CALLS", "CALLS.SENT", "CALLS.ANSWERED"),
    "possible refund": ("PAID", "PAID.NEW", "PAID.DUE"),
}


class Wizard(Protocol):
    """A logged-in connection."""

    async def think(self, softcode: str) -> str: ...

    async def pause(self, seconds: float) -> None: ...

    async def run(self, commands: list[str]) -> list[str]:
        """Send commands, and return what the game said by the time they had all run."""


class Installer:
    def __init__(self, wizard: Wizard, plan: Plan, say: Callable[[str], None]) -> None:
        self._wizard, self._plan, self._say = wizard, plan, say
        # Commands that were ours, and no longer will be.
        self._dropped: list[str] = []

    async def survey(self, old_command: str | None = None, take_over: bool = False) -> None:
        """Refuse, before anything is changed, a game where the bridge cannot or should not go.

        `old_command` is what the config had players type until now, if it knows this game.
        """
        plan = self._plan
        players = {plan.keeper: plan.keeper_step(), plan.bot: plan.bot_step()}
        self._require_wizard(*await self._ask(plan.dialect.is_wizard))
        await self._require([*replace(plan, prove=False).needs(), plan.side_effects()])
        secret, *taken = await self._ask(
            "cand(isdbref({bridge}),hasattr({bridge},SECRET))",
            *(f"cand(isdbref(num(*{name})),not({step.check}))" for name, step in players.items()),
        )
        for name, answer in zip(players, taken, strict=True):
            if answer == "1":
                raise Refusal(
                    f"The game has a player called {name} that install did not make. "
                    "Choose another name for the bot with --bot."
                )
        if secret == "1" and not (take_over or old_command):
            raise Refusal(
                "This game already has the bridge, set up from another config or under another "
                "name. Nothing was changed. Use that config, with --config; or if it is lost, add "
                "--take-over, which locks out any daemon that still uses it."
            )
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
        await self._require(plan.dialect.needs(self._plan.commands))
        was = (old_command, await self._installed_also())
        self._dropped = [old for old in was if old and old not in self._plan.commands]
        if not self._plan.prove and await self._ask("hasattr({bridge},ON.PROVE)") == ["1"]:
            self._dropped.append(PROVE)
        if self._dropped:
            await self._require(plan.dialect.unhook_needs)

    async def install(self) -> None:
        plan = self._plan
        await self._apply([plan.keeper_step()])
        await self._apply([plan.bot_step(), *plan.things()])
        (bridge,) = await self._ask("{bridge}")
        self._plan = replace(plan, dbref=bridge)
        self._say(f"The bridge object is {bridge}, owned by {plan.keeper}; the bot is {plan.bot}.")
        await self._wizard.run([c for old in self._dropped for c in plan.dialect.unhook(old)])
        if PROVE in self._dropped:
            await self._wizard.run([f"@wipe {bridge}/ON.PROVE*"])
        password = Step("the bot's password", None, (f"@newpassword {{bot}}={plan.password}",))
        changed = await self._apply([password, *plan.settings()])
        self._say(f"Checked the softcode, flags and queue settings; {changed} needed setting.")
        # The object may be denied what a wizard is allowed.
        await self._require([replace(plan.side_effects(), check="u({bridge}/CAN.ACT)")])
        await self._save()
        for caution in await self._lacking(plan.dialect.cautions):
            self._say(f"Note: {caution.fault} {caution.mend}")
        if advice := plan.dialect.server_config(plan.commands, bridge):
            self._say(advice)

    async def uninstall(self, discard: bool = False) -> None:
        """`discard` allows it while the object still holds offline rolls or calls."""
        self._require_wizard(*await self._ask(self._plan.dialect.is_wizard))
        plan = replace(self._plan, also=await self._installed_also())
        bridge, room = plan.things()
        parts = [
            (bridge, "{bridge}", plan.dialect.destroy_thing),
            (plan.bot_step(), "{bot}", plan.dialect.destroy_player),
            (room, "{room}", plan.dialect.destroy_thing),
            (plan.keeper_step(), "{keeper}", plan.dialect.destroy_player),
        ]
        missing = await self._unmet([step for step, _, _ in parts])
        if parts[-1][0] in missing:
            raise Refusal(f"This game has no bridge with a bot called {plan.bot}.")
        await self._require(plan.dialect.unhook_needs)
        if bridge not in missing and not discard:
            await self._require_empty_shelves()
        if parts[1][0] not in missing:
            # PennMUSH will not destroy a connected player, and a daemon would log straight back in.
            lock_out = [f"@newpassword *{plan.bot}={new_secret()}", f"@boot *{plan.bot}"]
            await self._wizard.run(lock_out)
            await self._wizard.pause(1.5)
        for command, attributes in plan.commands.items():
            if await self._ask(f"hasattr({{bridge}},{attributes[0]})") == ["1"]:
                await self._wizard.run(list(plan.dialect.unhook(command)))
        await self._wizard.run([plan.fill(command) for command in plan.dialect.tidy])
        for step, target, destroy in parts:
            if step not in missing:
                (dbref,) = await self._ask(f"num({target})")
                heard = await self._wizard.run([c.format(target=dbref) for c in destroy])
                if not await self._unmet([step]):
                    raise Refusal(f"Could not remove {step.name}.{self._quote(heard)}")
                self._say(f"Removed {step.name} ({dbref}).")
        await self._save()
        if advice := plan.dialect.server_cleanup(plan.commands):
            self._say(advice)

    async def _installed_also(self) -> str:
        """The command's second name as the game has it, which the config may no longer say."""
        (name,) = await self._ask("ifelse(isdbref({bridge}),get({bridge}/ALSO),)")
        return name if re.fullmatch(r"[+@.]?[\w-]+", name) else ""

    async def _require_empty_shelves(self) -> None:
        for what, lists in _SHELVES.items():
            entries = ",".join(f"get({{bridge}}/{name})" for name in lists)
            (held,) = await self._ask(f"words(cat({entries}))")
            if int(held):
                raise Refusal(
                    f"The game still holds {count(int(held), what)}, which would be lost. Nothing "
                    "was removed. Run the daemon for a minute first, or add --discard."
                )

    async def _require(self, needs: Sequence[Need]) -> None:
        if lacking := await self._lacking(needs):
            raise Refusal("\n".join(f"{need.fault} {need.mend}" for need in lacking))

    async def _lacking(self, needs: Sequence[Need]) -> list[Need]:
        answers = await self._ask(*(need.check for need in needs))
        return [need for need, answer in zip(needs, answers, strict=True) if answer == "0"]

    def _require_wizard(self, answer: str) -> None:
        if answer != "1":
            raise Refusal(
                f"That character is not {self._plan.dialect.wizard_rank}; this needs one."
            )

    async def _save(self) -> None:
        heard = await self._wizard.run([self._plan.dialect.save])
        if any("Permission denied" in line or "Sorry" in line for line in heard):
            raise Refusal(f"The game would not save its database.{self._quote(heard)}")
        self._say("Saved the game's database.")

    async def _apply(self, steps: list[Step]) -> int:
        """Run the steps that are not yet done, prove that they now are, and count them."""
        needed = await self._unmet(steps)
        due = [step for step in steps if step in needed or step.check is None]
        heard = await self._wizard.run([self._plan.fill(c) for s in due for c in s.commands])
        if failed := await self._unmet(needed):
            raise Refusal(
                f"Could not set up {failed[0].name}.{self._quote(heard)} "
                "It is safe to run install again."
            )
        return len(needed)

    async def _unmet(self, steps: list[Step]) -> list[Step]:
        checked = [step for step in steps if step.check]
        answers = await self._ask(*(step.check or "" for step in checked))
        return [step for step, answer in zip(checked, answers, strict=True) if answer != "1"]

    async def _ask(self, *questions: str) -> list[str]:
        """Evaluate several expressions in few commands, to stay within the game's burst."""
        groups: list[list[str]] = []
        for question in map(self._plan.fill, questions):
            wrapped = question if question.startswith("[") else f"[{question}]"
            if (
                not groups
                or len("|".join([*groups[-1], wrapped])) > self._plan.dialect.line_bytes - 100
            ):
                groups.append([])
            groups[-1].append(wrapped)
        return [a for g in groups for a in (await self._wizard.think("|".join(g))).split("|")]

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

    def _quote(self, heard: list[str]) -> str:
        routine = re.compile(r"\bSet\.|[Ff]lag set|password|[Cc]reated|granted|Cleared|terrific|^$")
        said = " / ".join([*dict.fromkeys(line for line in heard if not routine.search(line))][:5])
        return f" The game said: {said.replace(self._plan.secret or '***', '***')}" if said else ""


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
