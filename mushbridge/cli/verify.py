"""`mushbridge verify`."""

import io
import json
import re
import sys
from pathlib import Path

import click

from mushbridge.basics.files import bounded_lines, naming
from mushbridge.basics.words import count
from mushbridge.cli.options import config_option, load_config
from mushbridge.cli.selection import Selection
from mushbridge.ledger import database
from mushbridge.ledger import verify as proofs
from mushbridge.ledger.check import CANNOT_SHOW

_FAULTS_SHOWN = 50


@click.command()
@click.argument("file", type=click.Path(path_type=Path, allow_dash=True), required=False)
@click.option("--link", metavar="HEX", help="A link noted earlier, which must be in the chain.")
@click.option("--game", metavar="NAME", help="With no FILE, check only this game.")
@config_option
def verify(file: Path | None, link: str | None, game: str | None, config_path: Path | None) -> None:
    """Recompute an export, or with no FILE the ledger itself.

    It names any roll that was altered or removed. Make an export with: log --export public
    """
    noted = None if link is None else link.strip(" .").lower()
    if noted is not None and not re.fullmatch("[0-9a-f]{12,64}", noted):
        raise click.UsageError("--link takes 12 to 64 hex digits, as +roll/seeds shows them.")
    if file:
        with naming(file), sys.stdin.buffer if str(file) == "-" else file.open("rb") as raw:
            buffered = io.BufferedReader(raw)  # type: ignore[type-var]
            # An export is written in ASCII, but a shell or an editor may save it as UTF-16.
            encoding = json.detect_encoding(buffered.peek(4))
            lines = io.TextIOWrapper(buffered, encoding, errors="replace")
            verdicts = {
                str(file): proofs.verify(bounded_lines(lines, proofs.LINE_CHARACTERS), noted)
            }
    else:
        database.check_health(load_config(config_path).ledger)
        with Selection(config_path, game).chains() as chains:
            verdicts = {chain.game: proofs.verify_ledger(chain, noted) for chain in chains}
    if noted and not any(verdict.has_noted for verdict in verdicts.values()):
        for verdict in verdicts.values():
            verdict.faults.append(
                f"The link {noted} is not in this chain: history was rewritten or cut."
            )
    for name, verdict in verdicts.items():
        click.echo("\n".join(_report(name, verdict)))
    if any(verdict.faults for verdict in verdicts.values()):
        raise SystemExit(1)
    click.echo(click.wrap_text(CANNOT_SHOW, 100))


def _report(name: str, verdict: proofs.Verdict) -> list[str]:
    lines = [f"{name}: {count(verdict.recomputed, 'roll')} recomputed from revealed seeds."]
    if verdict.waiting:
        lines.append(f"In the chain, but with a seed that is still secret: {verdict.waiting}.")
    if verdict.offline:
        lines.append(f"In the chain, but drawn by the game and so not proved: {verdict.offline}.")
    if verdict.stubs:
        lines.append(f"Private, so checked only as links in the chain: {verdict.stubs}.")
    lines += [
        f"Rolls {gap.start} to {gap.stop - 1} are recorded as lost: the game saw them, but this "
        "chain has none."
        for gap in verdict.gaps[:_FAULTS_SHOWN]
    ]
    if verdict.faults:
        found = f"NOT VERIFIED: {count(len(verdict.faults), 'fault')}."
        return [*lines, *verdict.faults[:_FAULTS_SHOWN], found]
    return [*lines, f"The chain is whole. Its last link is {verdict.link[:16]}."]
