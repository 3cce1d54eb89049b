"""`mushbridge log`."""

import csv
import json
import sys
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import click
import msgspec

from mushbridge.cli.options import load_config
from mushbridge.cli.selection import chains, select, selection_options
from mushbridge.ledger import database
from mushbridge.ledger.export import export
from mushbridge.messages import plain
from mushbridge.sealed import Roll
from mushbridge.words import inert, when

_COLUMNS = (
    "game", "id", "time", "player", "by", "audience", "ruleset", "table", "size", "difficulty",
    "score", "category", "d1000", "faces", "reason", "line",
)  # fmt: skip


@click.command()
@click.option("--json", "as_json", is_flag=True, help="One JSON object for each roll.")
@click.option("--csv", "as_csv", is_flag=True, help="One row for each throw, for a spreadsheet.")
@click.option(
    "--export",
    "proof",
    type=click.Choice(["public", "staff"]),
    help="A game's whole chain, for 'mushbridge verify'. Only 'public' is safe to publish.",
)
@selection_options
def log(
    as_json: bool,
    as_csv: bool,
    proof: str | None,
    game: str | None,
    player: str | None,
    since: datetime | None,
    until: datetime | None,
    config_path: Path | None,
) -> None:
    """List recorded rolls, oldest first. Private ones are included."""
    if as_json + as_csv + bool(proof) > 1:
        raise click.UsageError("Choose one of --json, --csv and --export.")
    if proof and (player or since or until):
        raise click.UsageError("An export is a whole chain, so it cannot be filtered.")
    config = load_config(config_path)
    with database.reading(config.ledger) as ledger:
        chosen = chains(ledger, config, game)
        rolls = (roll for chain in chosen for roll in select(chain, player, since, until))
        if as_csv:
            _write_csv(rolls)
            return
        if proof and len(chosen) != 1:
            raise click.UsageError("An export holds one game. Say which with --game.")
        if proof:
            lines = export(chosen[0], staff=proof == "staff")
        elif as_json:
            lines = (json.dumps(_as_data(roll)) for roll in rolls)
        else:
            lines = (f"{when(r.time)} {r.game} {r.id}: {plain(r.line)}" for r in rolls)
        for line in lines:
            click.echo(line)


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
        "throws": [
            {
                "player": throw.name,
                "size": throw.attempt.size,
                "difficulty": throw.attempt.difficulty,
                "category": throw.category,
                **msgspec.structs.asdict(throw.result),
            }
            for throw in roll.throws
        ],
        "reason": roll.reason,
        "line": plain(roll.line),
    }


def _write_csv(rolls: Iterator[Roll]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    sys.stdout.write(",".join(_COLUMNS) + "\n")
    for roll in rolls:
        data = _as_data(roll)
        for throw in data["throws"]:
            row = data | throw | {"faces": " ".join(map(str, throw["faces"]))}
            writer.writerow(inert(row[c]) if isinstance(row[c], str) else row[c] for c in _COLUMNS)
