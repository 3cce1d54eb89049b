"""The site, read all the while that a live daemon rolls and rotates its seeds."""

from hashlib import sha256

from pytest_twisted import ensureDeferred
from twisted.internet import threads
from twisted.internet.defer import Deferred

from tests.live.harness import until
from tests.support import roll_number
from tests.web.conftest import serving

ROUNDS = 3
MOST_VISITS = 100


@ensureDeferred
async def test_the_site_keeps_up_with_a_game_and_gives_away_nothing(game):
    game.configure(publish_rolls=True)
    ann, public, visits = await game.player("Ann"), [], []
    with serving(game.folder) as site:

        def get(path):
            return threads.deferToThread(site.get, path)

        async def play():
            for _ in range(ROUNDS):
                await ann.ask("+roll/private 6@6 # whispered")
                public.append(roll_number(await ann.ask("+roll 6@6")))
                await game.wizard.ask("+roll/seeds rotate")
            public.append(roll_number(await ann.ask("+roll 6@6")))
            # The site holds a roll back until the daemon has noted that the room saw it.
            await until(lambda: site.get(f"/roll?id={public[-1]}").status == 200)

        assert (await get("/rolls")).notices == ["Nobody has made a public roll yet."]
        await game.start()
        playing = Deferred.fromCoroutine(play())
        while not playing.called and len(visits) < MOST_VISITS:
            visits += [await get("/seeds.csv"), await get("/rolls.csv?player=ann")]
        await playing

        listed = (await get("/rolls.csv?player=ann")).csv()[1:]
        assert [int(row[0]) for row in listed] == public[::-1]
        assert (await get(f"/roll?id={public[0] - 1}")).status == 404
        verdicts = [(await get(f"/roll?id={number}")).notices[1] for number in public[-2:]]
        assert [verdict.partition(":")[0] for verdict in verdicts] == [
            "Verified",
            "Not yet verified",
        ]
        assert f"looks at {ROUNDS + 1} public rolls" in (await get("/fairness")).notices[1]
        assert len((await get("/seeds.csv")).csv()) == 1 + ROUNDS + 1

    assert {visit.status for visit in visits} == {200}
    assert not any("whispered" in visit.body for visit in visits)
    # Even in the middle of a rotation, one seed is secret and the rest match their commitments.
    for visit in visits[::2]:
        _, (_, _, newest, _), *older = visit.csv()
        assert newest == "Still in use, so still secret"
        assert all(
            sha256(bytes.fromhex(seed)).hexdigest() == digest for _, digest, seed, _ in older
        )
