"""Checking what staff have declared against the game itself, for `+roll/setup` and for doctor.

The questions go to conf/softcode/setup.mush. Like any command, this runs again from the start each
time that some are answered.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from mushbridge.basics.errors import Forbidden, suggestion
from mushbridge.basics.words import excerpt, listed
from mushbridge.commands import costs
from mushbridge.commands.context import together
from mushbridge.dice.system import COLOURS
from mushbridge.grammar import declared
from mushbridge.grammar.modifiers import EVERY
from mushbridge.grammar.typed import ROLL_SWITCHES, WITHOUT
from mushbridge.protocol import layouts
from mushbridge.protocol.hooks import COST, DECLARATIONS
from mushbridge.protocol.messages import SETUP, GameAnswer, HookCall, HookSaid
from mushbridge.rulebook.ruleset import Ruleset

_REINSTALL = "Have an admin run mushbridge install again."
# Every server has these flags, and only staff can give them.
_STAFF_FLAGS = ("wizard", "royalty")
_KEYWORDS = ("always", "except", "only", "offsets", "/spec")
_OTHER_COLOURS = "black brown gold gray grey orange pink purple silver violet".split()


@dataclass(frozen=True)
class Finding:
    """Something that is wrong with a declaration; or unless `is_sure`, that may be."""

    declaration: str
    text: str
    is_sure: bool = True


class Wiring:
    """A game's declarations and hooks. They are tried on `player`, whose `name` is given if they
    were chosen as a character who ought to have a sheet."""

    def __init__(
        self,
        ask: Callable[[HookCall], GameAnswer],
        rulesets: Mapping[str, Ruleset],
        player: str,
        name: str = "",
    ) -> None:
        self._ask, self._player, self._name = ask, player, name
        self.switches = {each for r in rulesets.values() for each in r.system.option_names()}
        fields = self.ask("WIRING").split("|")
        if len(fields) < len(layouts.WIRING.fields):
            raise Forbidden(f"The game did not say how it is wired up. {_REINSTALL}")
        self.game = layouts.WIRING.read(fields)
        pairs = (entry.partition(":") for entry in fields[len(layouts.WIRING.fields) :])
        self.declared = {name.upper(): words.strip() for name, _, words in pairs if words.strip()}
        self.hooks: list[str] = self.game["hooks"].upper().split()
        self.systems = dict(word.split("=") for word in self.game["systems"].split() if "=" in word)

    def ask(self, *arguments: str) -> str:
        said = self._ask(HookCall(SETUP, self._player, arguments))
        if not isinstance(said, HookSaid) or said.went not in ("text", "nothing"):
            raise Forbidden("The game ran out of function calls while it was being looked over.")
        return said.text

    def line(self, name: str, words: str) -> str:
        """What staff type to declare something."""
        return f"&{name} {self.game['bridge']}={words}"

    def overruled_by(self, name: str) -> str:
        """The hook that is set, and so wins over this declaration, if any."""
        _, hook, _ = DECLARATIONS.get(f"{COST}WP" if name.startswith(COST) else name, ("", "", ""))
        return hook if hook in self.hooks else ""

    def findings(self) -> list[Finding]:
        each = together(lambda name: list(self._check(name)), self.declared)
        unseen = "It is a list of commands, so the dice cannot tell whether a roll arrives."
        commands = self.game["commands"].upper().split()
        return [*(f for some in each for f in some), *(Finding(n, unseen, False) for n in commands)]

    def _check(self, name: str) -> Iterator[Finding]:
        words = self.declared[name]
        if name not in DECLARATIONS and not name.startswith(COST):
            # A game's hooks may keep anything on the object, such as COSTS.
            if (near := suggestion(name, DECLARATIONS)) or name.startswith("USE."):
                yield Finding(name, f"There is no such declaration.{near}", "." in name)
        elif hook := self.overruled_by(name):
            yield Finding(name, f"It does nothing while the {hook} hook is set.", is_sure=False)
        elif re.search(r"%[a-z0-9]|[a-z]\(|\\", words):
            yield Finding(name, "It has softcode in it, but a declaration is only plain words.")
        else:
            checks = {
                "USE.STATS": self._stats,
                "USE.UNSET": self._unset,
                "USE.SPECIALTIES": self._specialties,
                "USE.WOUNDS": self._wounds,
                "USE.GMS": self._gms,
                "USE.JOBS": self._jobs,
                "USE.CHANNELS": self._channels,
            }
            check = self._cost if name.startswith(COST) else checks.get(name, self._style)
            try:
                yield from check(name, words)
            except declared.Misdeclared as wrong:
                yield Finding(name, f"{wrong.why[0].upper()}{wrong.why[1:]}.")

    def _places(self, name: str, places: list[str], is_needed: bool) -> Iterator[Finding]:
        """`is_needed` if every character who rolls must have these attributes."""
        answers = together(lambda place: self.ask("PLACE", name, place), places)
        named = {
            p: layouts.NAMED.read(said.split()) for p, said in zip(places, answers, strict=True)
        }
        for place in (place for place in places if not named[place].get("anyone_has")):
            if place.isalpha() and (near := suggestion(place, _KEYWORDS)):
                yield Finding(name, f"'{place}' is read as the name of an attribute.{near}")
                return
        if settable := [place for place in places if named[place].get("can_set")]:
            text = f"Players can set {listed(settable)} themselves. {_protection(settable[0])}"
            yield Finding(name, text)
        lacking = [place for place in places if not named[place].get("has")]
        unknown = [place for place in lacking if not named[place].get("anyone_has")]
        number = "a number in " if name.startswith(COST) else ""
        if self._name and is_needed and lacking:
            text = f"{self._name} does not have {number}{listed(lacking, 'or')}."
            yield Finding(name, text, is_sure=bool(unknown))
        elif unknown:
            text = f"Nobody who is connected has {number}{listed(unknown, 'or')}. Is that a typo?"
            yield Finding(name, text, is_sure=False)

    def _stats(self, name: str, words: str) -> Iterator[Finding]:
        if not self.is_gmccg:
            yield from self._places(name, declared.read(name, words).places, is_needed=True)
        elif not self.game["dictionary"]:
            dbref = self.systems.get("dictionary", "its dbref")
            text = f"For derived stats and wounds, follow GMCCG with the Data Dictionary: {dbref}."
            yield Finding(name, text, is_sure=words.upper() != "GMCCG")

    @property
    def is_gmccg(self) -> bool:
        return self.declared.get("USE.STATS", "").upper().split()[:1] == ["GMCCG"]

    def _unset(self, name: str, words: str) -> Iterator[Finding]:
        if self.is_gmccg:
            yield Finding(name, "It does nothing, since GMCCG has its own.", is_sure=False)
        elif "," not in words and len(words.split()) > 2:
            yield Finding(name, "Put a comma between one stat and the next.")

    def _specialties(self, name: str, words: str) -> Iterator[Finding]:
        if self.is_gmccg:
            yield from self._unset(name, words)
            return
        read = declared.read(name, words)
        if read.switch and (switch := read.switch.split()[0])[1:] not in self.switches:
            yield Finding(name, f"None of this game's rulesets has {switch}.")
        yield from self._places(name, read.places, is_needed=False)

    def _wounds(self, name: str, words: str) -> Iterator[Finding]:
        yield from self._places(name, declared.read(name, words).places, is_needed=False)

    def _cost(self, name: str, words: str) -> Iterator[Finding]:
        switch, known = costs.switch_of(name), {*ROLL_SWITCHES, *costs.KINDS_OF_ROLL}
        known |= {*self.switches, f"no{EVERY}", "nowounds"}
        near = suggestion(name, (f"{COST}{each.upper()}" for each in known))
        if switch not in known and WITHOUT.fullmatch(switch) and "MODIFIER" in self.hooks:
            yield Finding(name, "Make sure that a modifier's whole name follows the NO.", False)
        elif switch not in known:
            yield Finding(name, f"No roll has a switch called /{excerpt(switch)}.{near}")
        elif (paid := costs.by_switch(self.declared)[switch]) != name:
            yield Finding(name, f"It does nothing, since {paid} is for the same switch.")
        if declared.read(name, words).places != [words] or "*" in words:
            yield Finding(name, "It must name one attribute, and nothing else.")
        elif not self.game["clerk"]:
            yield Finding(name, f"The dice have lost the power to take a point. {_REINSTALL}")
        else:
            yield from self._places(name, [words], is_needed=True)

    def _gms(self, name: str, words: str) -> Iterator[Finding]:
        def check(part: str) -> list[Finding]:
            kind, _, what = part.partition(" ")
            if kind.lower() == "attribute":
                return list(self._places(name, declared.read(name, what).places, is_needed=False))
            if kind.lower() == "flag":
                text = f"Make sure that this game has a {what} flag, which only staff can give."
                return [] if what.lower() in _STAFF_FLAGS else [Finding(name, text, False)]
            players = part.split() if part.startswith("#") else [part]
            text = "No player is called '{}'. Put a comma between one name and the next."
            return [Finding(name, text.format(p)) for p in players if self.ask("PLAYER", p) == "-"]

        for findings in together(check, filter(None, map(str.strip, words.split(",")))):
            yield from findings

    def _jobs(self, name: str, words: str) -> Iterator[Finding]:
        if not self.game["clerk"]:
            yield Finding(name, f"The dice have lost the power to reach it. {_REINSTALL}")
        elif not self.game["jobs"]:
            found = self.systems.get("jobs")
            mend = f"Give {found}." if found and found != words else "It may be halted."
            yield Finding(name, f"That is no working Job Global Object of Anomaly Jobs. {mend}")

    def _channels(self, name: str, words: str) -> Iterator[Finding]:
        if words.lower() not in ("on", "yes", "off", "no"):
            yield Finding(name, "It must be on or off.")
        elif words.lower() in ("on", "yes") and not self.game["channels"]:
            yield Finding(name, "This server has no channels of its own. Use a TO.CHAN hook.")
        elif not self.game["clerk"]:
            yield Finding(name, f"The dice have lost the power to use them. {_REINSTALL}")

    def _style(self, name: str, words: str) -> Iterator[Finding]:
        first, colours = words.split()[0], [each for each in COLOURS if each != "none"]
        is_meant = first.lower() in _OTHER_COLOURS or suggestion(first, colours)
        if first.isalpha() and first.lower() not in COLOURS and is_meant:
            yield Finding(name, f"'{first}' is shown as text. The colours are {listed(colours)}.")
        if "FORMAT" in self.hooks:
            yield Finding(name, "Results are left to the FORMAT hook, which is set.", False)


def _protection(place: str) -> str:
    if "*" in place:
        return "Start their names with _; or on PennMUSH, protect them as docs/servers.md shows."
    return f"Have #1 type @attribute/access {place}=wizard (on PennMUSH, /access/retroactive)."
