"""`+roll/odds`: the exact odds as a chart of text."""

from dataclasses import replace

from mushbridge.basics.errors import Forbidden, Refusal
from mushbridge.basics.recorded import Span, Text, join
from mushbridge.basics.words import percent
from mushbridge.commands import gm
from mushbridge.commands.analysis import OPPOSED, analyse, grouped, share
from mushbridge.commands.context import Context, SlowWork, command
from mushbridge.commands.desk import waiting
from mushbridge.grammar.orders import Order
from mushbridge.grammar.typed import Typed

PROPOSAL = "proposal"
HOW_TO_TRY = "To see its odds, give its number, as in /odds/proposal=3."

_BAR = 40
_ROWS = 12


@command(
    {
        "front": [("/odds {r}", "your exact chances")],
        "staff": [("/odds/proposal=3 {n}", "the odds now, and under a proposal")],
    },
    example="/odds {r}",
    rolls=True,
)
def odds(context: Context, typed: Typed) -> SlowWork:
    own = context.rulesets[typed.ruleset or context.game.ruleset].system.option_names()
    if PROPOSAL in typed.switches and PROPOSAL not in own:
        return _with_proposal(context, typed)
    order = gm.reader(context).read(typed)
    return lambda: context.say(chart(context, order))


def _with_proposal(context: Context, typed: Typed) -> SlowWork:
    switches, live = dict(typed.switches), context.live
    if not context.request.staff:
        raise Forbidden("Only staff can look at a proposal.")
    if (number := switches.pop(PROPOSAL)) is None:
        raise Forbidden(HOW_TO_TRY)
    try:
        proposal = waiting(live.history, number)
    except Refusal as refusal:
        raise Forbidden(str(refusal)) from None
    if proposal.based_on != live.number:
        show = f"{context.game.command}/rules show {number}"
        raise Forbidden(f"Proposal {number} is out of date. To work it out again: {show}")
    typed = replace(typed, switches=switches, ruleset=typed.ruleset or proposal.ruleset or None)
    sides: dict[str, Order | Refusal] = {}
    for label, rules in (("Now", live), (f"Under proposal {number}", live.after(proposal))):
        try:
            if typed.ruleset and typed.ruleset not in rules.loaded:
                raise Refusal(f"The {typed.ruleset} ruleset is not in use.")
            rules = rules.offering(typed.ruleset or rules.usual)
            sides[label] = replace(context, live=rules).reader().read(typed)
        except Refusal as refusal:
            sides[label] = refusal
    if all(isinstance(side, Refusal) for side in sides.values()):
        raise Refusal(str(sides["Now"]))

    def labelled(label: str, side: Order | Refusal) -> Text:
        return join(
            [f"{label}: ", str(side) if isinstance(side, Refusal) else chart(context, side)]
        )

    return lambda: context.say(join((labelled(*each) for each in sides.items()), "\n"))


def chart(context: Context, order: Order) -> Text:
    analysis = analyse(order)
    if context.plainly:
        answer, rest = analysis.answer()
        return join([f"{answer}, for {analysis.title}. {rest}"])
    rows = [(Span(c.word, c.colour), chance) for c, chance in analysis.categories.items()]
    if analysis.opposed:
        rows = list(zip(map(Span, OPPOSED), analysis.opposed, strict=True))
    elif not rows:
        groups = grouped(range(analysis.odds.lowest, analysis.odds.highest + 1), _ROWS)
        rows = [(Span(label), share(analysis.odds, scores)) for label, scores in groups]
    colours = analysis.ruleset.system.tags
    tags = [(Span(tag, colours.get(tag, "none")), chance) for tag, chance in analysis.tags.items()]
    if analysis.opposed:
        # Some tags are never given in a contest.
        tags = [(label, chance) for label, chance in tags if chance]
    width = max(len(label.text) for label, _ in rows + tags)
    pieces: list[str | Text] = [f"Odds for {analysis.title}:"]
    for place, (label, chance) in enumerate(rows + tags):
        if place == len(rows):
            pieces.append("\nAlong with one of those:")
        bar = f"{' ' * (width - len(label.text))} {percent(chance):>6} {'#' * round(chance * _BAR)}"
        pieces += ["\n  ", (label,), bar.rstrip()]
    return join([*pieces, f"\n{analysis.summary()}"])
