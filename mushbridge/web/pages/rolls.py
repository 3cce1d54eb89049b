"""The list of public rolls, by player and by date."""

from collections import Counter
from collections.abc import Sequence

from mushbridge.basics.recorded import Roll, plain
from mushbridge.basics.words import excerpt, when
from mushbridge.ledger.check import Finding
from mushbridge.ledger.search import Wanted
from mushbridge.web import forms, published
from mushbridge.web.charts import Bars, Chart, Series
from mushbridge.web.page import Page
from mushbridge.web.pages.roll import NUMBERS, number_form, player_link
from mushbridge.web.query import Mistake, Query, address
from mushbridge.web.report import Cell, DataTable, Hyperlink, Notice, Report

_FILTERS = ("player", "since", "until")
_USUAL_ROLLS = 50
_MOST_ROLLS = 2000
_DAY = 24 * 60 * 60


def _filter_form(query: Query) -> forms.Form:
    return forms.simple(
        "rolls",
        forms.Field("roll", "player", "Player", [query.first("player")], hint="Anyone"),
        forms.Field("date", "since", "First day", [query.first("since")]),
        forms.Field("date", "until", "Last day", [query.first("until")]),
        button="List rolls",
    )


def _wanted(query: Query) -> Wanted:
    since, last = query.day("since"), query.day("until")
    if since is not None and last is not None and last < since:
        raise Mistake("until", "It is before the first day. Swap the two.")
    until = Wanted.until if last is None else last + _DAY
    return Wanted(query.text("player") or "", since or 0, until)


def _report(query: Query) -> Report:
    wanted, most = _wanted(query), query.number("most", range(1, _MOST_ROLLS + 1)) or _USUAL_ROLLS
    before, after = query.number("before", NUMBERS), query.number("after", range(NUMBERS.stop))
    if before and after is not None:
        raise Mistake("after", "Give before or after, not both.")
    with query.source.chain() as chain:
        found = published.listing(chain, wanted, most, before, after)
        checked = published.audit_of(chain, found, before, after)
    notices = published.warnings(checked)
    if found.cut_short:
        stretch = f"A page searches {published.SEARCHED:,} rolls at most"
        notices.append(Notice(f"{stretch}, so there may be more. Turn the page to go on."))
    elif not found.rolls:
        notices.append(Notice(_why_none(query)))
    links = _links(query, found)
    columns = ["Roll", "Result", "Time", "Player"]
    rows = [_row(roll, checked.suspect.get(roll.id)) for roll in found.rolls]
    table = DataTable("The newest first", columns, rows, wordy=True, links=links)
    sound = [roll for roll in found.rolls if not checked.is_false(roll.id)]
    charts = _how_they_fell(sound, wanted.player)
    return Report(
        f"Public rolls by {excerpt(wanted.player)}" if wanted.player else "Public rolls",
        charts,
        [table],
        notices,
        [] if found.rolls else links,
        layout=None if found.rolls else [],
    )


def _why_none(query: Query) -> str:
    """The same words whether or not a player exists, or has made other rolls."""
    if not query.pairs:
        return "Nobody has made a public roll yet."
    if query.text("player"):
        return "No public roll matches. Give the player's whole name, as it stands in a roll."
    return "No public roll matches."


def _links(query: Query, found: published.Listing) -> list[Hyperlink]:
    filters = [pair for pair in query.pairs if pair[0] in _FILTERS]
    kept = [*filters, *(("most", most) for most in query.every("most"))]
    turns = ("Newer rolls", "after", found.newer), ("Older rolls", "before", found.older)
    links = [
        Hyperlink(words, address("rolls", [*kept, (name, edge)]))
        for words, name, edge in turns
        if edge is not None
    ]
    if links and found.rolls:
        from_here = [*filters, ("before", found.rolls[0].id + 1), ("most", _MOST_ROLLS)]
        words = f"Save up to {_MOST_ROLLS:,} from here back (CSV)"
        links.append(Hyperlink(words, address("rolls.csv", from_here)))
    return links


def _row(roll: Roll, suspect: Finding | None) -> list[Cell]:
    names = dict.fromkeys([roll.player.name, *(t.name for t in roll.throws if t.player)])
    number = Hyperlink(str(roll.id), address("roll", [("id", roll.id)]))
    line = plain(roll.line)
    result = Notice(f"{suspect.verdict}. It reads: {line}", "bad") if suspect else line
    return [number, result, when(roll.time), tuple(map(player_link, names))]


def _how_they_fell(rolls: Sequence[Roll], player: str) -> list[Chart]:
    """A chart of the throws' categories. For one player, it leaves out their opponents'."""
    throws = [throw for roll in rolls for throw in roll.throws]
    own = [throw for throw in throws if throw.name.casefold() == player.casefold()]
    if not (seen := Counter(throw.category or "No target" for throw in own or throws)):
        return []
    names, heights = zip(*seen.most_common(), strict=True)
    bars = Series("Throws", tuple(enumerate(heights)))
    return [Bars("How these rolls fell", "Category", "Throws", (bars,), names)]


ROLLS = Page(
    "rolls",
    "Rolls",
    "Rolls that were made to a whole room. No other roll appears on this site. Days and times "
    "are in UTC.",
    (*_FILTERS, "before", "after", "most"),
    _report,
    [_filter_form, number_form],
    ledger=True,
)
