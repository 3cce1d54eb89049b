"""Steps that set a game up, needs that it must meet, and taking both through a wizard's login."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from mushbridge.basics.errors import Refusal

_ROUTINE = re.compile(r"(?i)\bset\.|flag set|password|created|granted|cleared|terrific|^$")


@dataclass(frozen=True)
class Step:
    """One part of the set-up. `check` is softcode that gives 1 once `commands` have worked.

    Both may use {bridge}, {room}, {bot} and {keeper}. A step with no check always runs.
    """

    name: str
    check: str | None
    commands: tuple[str, ...]


@dataclass(frozen=True)
class Need:
    """Something that the game itself must provide. `check` is softcode that gives 0 if it does not.

    A check that the bot is not allowed to evaluate gives something else, and so blames nobody.
    """

    subject: str
    check: str
    fault: str
    mend: str


def flag(target: str, names: str, what: str) -> Step:
    """A step that sets flags, or clears those with a leading !."""
    return _granted("@set", "hasflag", target, names, what)


def power(target: str, names: str, what: str) -> Step:
    return _granted("@power", "haspower", target, names, what)


def _granted(command: str, test: str, target: str, names: str, what: str) -> Step:
    tests = [f"eq({test}({target},{n.lstrip('!')}),{int(n[0] != '!')})" for n in names.split()]
    return Step(what, f"cand({','.join(tests)},1)", (f"{command} {target}={names}",))


def at_least(setting: str, least: int, why: str, unlimited: int | None = None) -> Need:
    """That a number in the server's config is high enough, or is the one that means `unlimited`."""
    value = f"first(config({setting}))"
    return Need(
        setting,
        f"ifelse(isnum({value}),cor(gte({value},{least}),strmatch({value},{unlimited})),?)",
        f"The game's {setting} is too low {why}.",
        f"Raise it to {least} or more in the server's config.",
    )


def not_set(setting: str, values: str, harm: str, instead: str) -> Need:
    """That a setting has none of some values. A server without that setting passes."""
    value = f"config({setting})"
    return Need(
        setting,
        f"ifelse(strmatch({value},*DENIED*),?,not(member({values},first({value}))))",
        f"The game's {setting} setting {harm}.",
        f"Put '{setting} {instead}' in the server's config.",
    )


class Login(Protocol):
    """A logged-in connection."""

    async def think(self, softcode: str) -> str: ...

    async def pause(self, seconds: float) -> None: ...

    async def run(self, commands: list[str]) -> list[str]:
        """Send commands, and return what the game said by the time they had all run."""


class Typist:
    """Types at a game. `fill` writes out {bridge} and the other places."""

    def __init__(self, login: Login, fill: Callable[[str], str], line_bytes: int) -> None:
        self._login, self._fill, self._line_bytes = login, fill, line_bytes

    async def run(self, commands: Iterable[str]) -> list[str]:
        return await self._login.run([self._fill(command) for command in commands])

    async def ask(self, *questions: str) -> list[str]:
        """Evaluate several expressions in few commands, to stay within the game's burst."""
        groups: list[list[str]] = []
        for question in map(self._fill, questions):
            wrapped = question if question.startswith("[") else f"[{question}]"
            if not groups or len("|".join([*groups[-1], wrapped])) > self._line_bytes - 100:
                groups.append([])
            groups[-1].append(wrapped)
        return [a for g in groups for a in (await self._login.think("|".join(g))).split("|")]

    async def holds(self, check: str) -> bool:
        return await self.ask(check) == ["1"]

    async def lacking(self, needs: Sequence[Need]) -> list[Need]:
        answers = await self.ask(*(need.check for need in needs))
        return [need for need, answer in zip(needs, answers, strict=True) if answer == "0"]

    async def require(self, needs: Sequence[Need]) -> None:
        if lacking := await self.lacking(needs):
            raise Refusal("\n".join(f"{need.fault} {need.mend}" for need in lacking))

    async def unmet(self, steps: Sequence[Step]) -> list[Step]:
        checked = [step for step in steps if step.check]
        answers = await self.ask(*(step.check or "" for step in checked))
        return [step for step, answer in zip(checked, answers, strict=True) if answer != "1"]

    async def take(self, steps: Sequence[Step]) -> int:
        """Run the steps that are not yet done, prove that they now are, and count them."""
        needed = await self.unmet(steps)
        due = [step for step in steps if step in needed or step.check is None]
        heard = await self.run(command for step in due for command in step.commands)
        failed = await self.unmet(steps)
        # A step that was done can be undone by another, as the table's copy is by an upgrade.
        if undone := [step for step in failed if step not in needed]:
            heard += await self.run(command for step in undone for command in step.commands)
            failed = await self.unmet(failed)
        if failed:
            raise Refusal(f"Could not set up {failed[0].name}.{quoted(heard)}")
        return len(needed)


def quoted(heard: list[str]) -> str:
    """Whatever the game said that was out of the ordinary, to end a refusal with."""
    unusual = dict.fromkeys(line for line in heard if not _ROUTINE.search(line))
    return f" The game said: {' / '.join(list(unusual)[:5])}" if unusual else ""
