import time
from itertools import pairwise
from random import Random

import pytest

from mushbridge.cli import design
from tests.design import arithmetic
from tests.design.arithmetic import amount
from tests.support import page


def table(cli, subject):
    return arithmetic.from_csv(cli("tables", "export", subject))


def test_repaired_storyteller_is_far_nearer_than_firans_table(cli):
    assert "tables repair storyteller" in cli("tables", "check", "storyteller", fails=True)
    said = cli("tables", "repair", "storyteller", "--output", "near.table")
    ours = table(cli, "near.table")
    near, far = map(arithmetic.distance_from_storyteller, (ours, table(cli, "newdice")))
    assert near <= 0.06
    assert f"{near:.3f} successes over pools 1 to 11" in said
    assert f"{far:.3f}" == "0.313"
    assert "0.313 successes over pools 1 to 11" in cli("tables", "diff", "storyteller", "newdice")
    assert all(f"{near:.3f}" in page(name) for name in ("../README", "tables"))
    assert (len(ours), arithmetic.faults(ours)) == (400, set())
    assert min(row[-1] for row in ours.values()) == -3
    botches = [amount(ours[pool, 10], "botch") for pool in range(1, 41)]
    assert f"1@10   10.0% ->  {botches[0]:.1%}" in said
    assert f"{botches[0]:.0%}" in page("tables")
    assert "become -3. To allow worse than that, add --worst-botch" in said
    assert all(more <= 0.95 * fewer + 0.001 for fewer, more in pairwise(botches))
    cli("tables", "import", "near.table")


@pytest.mark.parametrize("seed", range(10))
def test_a_damaged_table_is_mended_at_no_more_cost_than_undoing_the_damage(cli, tmp_path, seed):
    chance, sound = Random(seed), table(cli, "tinymux")
    damaged = dict(sound)
    while not arithmetic.faults(damaged):
        key = chance.choice(list(sound))
        damaged[key] = chance.choice(
            [
                sound[chance.choice(list(sound))],
                [score + chance.choice([-2, 3]) for score in sound[key][:1]] * 1000,
                sound[key][:-40] + [-7] * 40,
            ]
        )
    (tmp_path / "bad file.csv").write_text(arithmetic.to_csv(damaged))
    refusal = cli("tables", "import", "bad file.csv", "--ruleset", "tinymux", fails=True)
    assert "tables repair 'bad file.csv'" in refusal
    said = cli("tables", "repair", "bad file.csv", "--output", "mended.csv")
    mended = arithmetic.from_csv((tmp_path / "mended.csv").read_text())
    assert not arithmetic.faults(mended)
    moved = arithmetic.distance(damaged, mended, damaged)
    assert moved <= arithmetic.distance(damaged, sound, damaged) + 0.001
    assert f"{moved:.3f} successes".replace("0.000", "under 0.001") in said
    cli("tables", "import", "mended.csv", "--ruleset", "tinymux")


def test_a_sound_source_comes_back_unchanged(cli):
    assert "sound already" in cli("tables", "repair", "--output", "same.table")
    assert table(cli, "same.table") == table(cli, "newdice")


@pytest.mark.parametrize(
    ("source", "flags", "pools", "lowest"),
    [
        ("newdice", ["--worst-botch", "-1", "--pools", "5"], 5, -1),
        ("storyteller", ["--worst-botch", "0", "--pools", "8"], 8, 0),
        ("storyteller", ["--pools", "1"], 1, -1),
        ("dice-over-diff", ["--pools", "12"], 12, -3),
        ("v20", ["--pools", "12"], 12, -1),
        ("cofd", ["--pools", "6"], 6, 0),
    ],
)
def test_any_pool_ruleset_gives_a_sound_table(cli, source, flags, pools, lowest):
    cli("tables", "repair", source, "--output", "t.csv", *flags)
    rows = table(cli, "t.csv")
    assert (len(rows), arithmetic.faults(rows)) == (10 * pools, set())
    assert lowest <= min(row[-1] for row in rows.values()) <= max(lowest, -1)


def test_what_cannot_be_repaired_is_refused(cli):
    assert "not a pool ruleset" in cli("tables", "repair", "zodiac", fails=True)
    assert "stops at 40" in cli("tables", "repair", "--pools", "41", fails=True)
    assert ".table or .csv" in cli("tables", "repair", "--output", "mushbridge.toml", fails=True)


def test_long_work_shows_that_it_is_alive(monkeypatch, capsys):
    monkeypatch.setattr(design, "_QUIET_SECONDS", 0.01)
    with design._progress("solving"):
        time.sleep(0.3)
    assert "Still solving" in capsys.readouterr().err
