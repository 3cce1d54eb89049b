"""`mushbridge log`."""

import csv
import io
import json
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

import click
import msgspec

from mushbridge.basics.recorded import Roll, plain, written_out
from mushbridge.basics.words import inert, one_line, when
from mushbridge.cli.selection import Selection, for_a_selection, warn_of_damage
from mushbridge.ledger.chain import SEES_ALL
from mushbridge.ledger.export import export

_CSV_HEADER = (
    "game,id,time,player,by,audience,ruleset,table,size,difficulty,score,category,d1000,faces,"
    "reason,line,dice,options,kind,counted,total,stopped,winner,margin,tags,caller,offline,"
    "asked_by,follows,rank"
)
_OUTCOME_KEYS = "kind asker terms most target total stopped winner margin tags"


@click.command()
@click.option("--json", "as_json", is_flag=True, help="One JSON object for each roll.")
@click.option("--csv", "as_csv", is_flag=True, help="One row for each throw, for a spreadsheet.")
@click.option(
    "--export",
    "proof",
    type=click.Choice(["public", "staff"]),
    help="A game's whole chain, for 'mushbridge verify'. Only 'public' is safe to publish.",
)
@for_a_selection
def log(selection: Selection, as_json: bool, as_csv: bool, proof: str | None) -> None:
    """List recorded rolls, oldest first. Private ones are included."""
    if as_json + as_csv + bool(proof) > 1:
        raise click.UsageError("Choose one of --json, --csv and --export.")
    if proof and (selection.player or selection.since or selection.until):
        raise click.UsageError("An export is a whole chain, so it cannot be filtered.")
    with selection.chains() as chosen:
        rolls = (roll for chain in chosen for roll in selection.rolls(chain, SEES_ALL))
        if proof and len(chosen) != 1:
            raise click.UsageError("An export holds one game. Say which with --game.")
        if proof:
            lines = export(chosen[0], staff=proof == "staff")
        elif as_csv:
            lines = _csv_lines(rolls)
        elif as_json:
            lines = (json.dumps(_as_data(roll)) for roll in rolls)
        else:
            lines = (f"{when(r.time)} {r.game} {r.id}: {one_line(plain(r.line))}" for r in rolls)
        for line in lines:
            click.echo(line)
        damage = [warn_of_damage(chain) for chain in chosen]
    raise SystemExit(1 if any(damage) else 0)


def _as_data(roll: Roll) -> dict[str, Any]:
    return {
        "game": roll.game,
        "id": roll.id,
        "time": f"{datetime.fromtimestamp(roll.time, UTC):%Y-%m-%dT%H:%M:%SZ}",
        "player": roll.player.name,
        "by": roll.by and roll.by.name,
        "audience": roll.audience,
        "ruleset": roll.ruleset,
        "table": roll.table,
        "throws": [_throw_data(roll, place) for place in range(len(roll.throws))],
        "reason": roll.reason,
        "line": plain(roll.line),
        **_outcome_data(roll),
        "caller": roll.caller and roll.caller.dbref,
        "offline": roll.offline,
        "destination": roll.destination and str(roll.destination),
        "asked_by": roll.asked_by and roll.asked_by.name,
        "follows": roll.outcome and roll.outcome.follows,
        "builds_on": roll.builds_on,
    }


def _throw_data(roll: Roll, place: int) -> dict[str, Any]:
    throw, counted = roll.throws[place], roll.outcome.counted if roll.outcome else ()
    attempt, other = throw.attempt, throw.result.other
    order = roll.outcome.order if roll.outcome else ()
    return {
        "player": throw.name,
        "size": throw.attempt.size,
        "plus": attempt.plus,
        "difficulty": throw.attempt.difficulty,
        "category": throw.category,
        "score": throw.result.score,
        "faces": throw.result.faces,
        "d1000": throw.result.d1000,
        "tags": throw.result.tags,
        "other": other and {"score": other.score, "faces": other.faces, "d1000": other.d1000},
        "dice": written_out(attempt.handfuls, attempt.size) if attempt.handfuls else None,
        "options": list(throw.attempt.options),
        "counted": counted[place] if place < len(counted) else None,
        "rank": order.index(place) + 1 if place in order else None,
    }


def _outcome_data(roll: Roll) -> dict[str, Any]:
    """For a record with no outcome, each of these is null."""
    data: dict[str, Any] = dict.fromkeys(_OUTCOME_KEYS.split())
    if outcome := roll.outcome:
        names = {place: throw.name for place, throw in enumerate(roll.throws)}
        data = {key: getattr(outcome, key) for key in data}
        data["asker"] = outcome.asker.name
        data["winner"] = None if outcome.winner is None else names.get(outcome.winner)
        data["terms"] = msgspec.to_builtins(outcome.terms)
    return data | {"place": msgspec.to_builtins(roll.place)}


def _csv_lines(rolls: Iterator[Roll]) -> Iterator[str]:
    yield _CSV_HEADER
    for roll in rolls:
        data = _as_data(roll)
        for throw in data["throws"]:
            spaced = {key: " ".join(map(str, throw[key])) for key in ("faces", "options")}
            row = data | throw | spaced | {"tags": "|".join(throw["tags"])}
            line = io.StringIO()
            csv.writer(line, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC).writerow(
                inert(row[column]) if isinstance(row[column], str) else row[column]
                for column in _CSV_HEADER.split(",")
            )
            yield line.getvalue().removesuffix("\n")
