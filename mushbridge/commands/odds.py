"""`+roll/odds`: the exact odds as a chart of text."""

from mushbridge.basics.recorded import Span, Text, join
from mushbridge.basics.words import percent
from mushbridge.commands.analysis import OPPOSED, Analysis, analyse, grouped, share
from mushbridge.commands.context import Context, SlowWork, command
from mushbridge.grammar.typed import Typed

_BAR = 40
_ROWS = 12


@command({"front": [("/odds {r}", "your exact chances")]}, example="/odds {r}", rolls=True)
def odds(context: Context, typed: Typed) -> SlowWork:
    order = context.reader().read(typed)
    return lambda: context.say(_chart(analyse(order)))


def _chart(analysis: Analysis) -> Text:
    rows = [(Span(c.word, c.colour), chance) for c, chance in analysis.categories.items()]
    if analysis.opposed:
        rows = list(zip(map(Span, OPPOSED), analysis.opposed, strict=True))
    elif not rows:
        groups = grouped(range(analysis.odds.lowest, analysis.odds.highest + 1), _ROWS)
        rows = [(Span(label), share(analysis.odds, scores)) for label, scores in groups]
    colours = analysis.ruleset.system.tags
    tags = [(Span(tag, colours[tag]), chance) for tag, chance in analysis.tags.items()]
    width = max(len(label.text) for label, _ in rows + tags)
    pieces: list[str | Text] = [f"Odds for {analysis.title}:"]
    for place, (label, chance) in enumerate(rows + tags):
        if place == len(rows):
            pieces.append("\nAlong with one of those:")
        bar = f"{' ' * (width - len(label.text))} {percent(chance):>6} {'#' * round(chance * _BAR)}"
        pieces += ["\n  ", (label,), bar.rstrip()]
    return join([*pieces, f"\n{analysis.summary()}"])
