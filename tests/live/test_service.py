"""What an admin expects of a service."""

import datetime
import json
import os
import re
import socket
import sqlite3
import stat
import subprocess
import time
import urllib.error
import urllib.request
from contextlib import closing

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from pytest_twisted import ensureDeferred
from twisted.internet import ssl, threads
from twisted.internet.defer import Deferred

from mushbridge.game.sandbox import free_port
from mushbridge.protocol.layouts import VERSION
from tests.live.harness import BRIDGE, Game, pause, until, waits
from tests.live.processes import COMMAND
from tests.live.proxy import Proxy
from tests.support import PATIENCE, roll_number


def fetch(port, path):
    def get():
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with direct.open(f"http://127.0.0.1:{port}{path}", timeout=PATIENCE) as page:
                return page.status, page.read().decode()
        except urllib.error.HTTPError as error:
            return error.code, error.read().decode()

    return threads.deferToThread(get)


@ensureDeferred
async def test_a_second_daemon_refuses_to_start(game):
    assert "No daemon" in await game.shell("reload", fails=True)
    await game.start()
    assert "already running" in await game.shell("run", fails=True)
    assert "Ann rolls" in await (await game.player("Ann")).ask("+roll 6")


def retry_delays(daemon):
    return [float(delay) for delay in re.findall(r"Trying again in ([\d.]+)", daemon.log)]


@ensureDeferred
async def test_a_wrong_password_is_explained_once_and_a_reload_mends_it(game, proxy):
    right = game.setting("password")
    game.configure(password="Wrong1password")
    await game.launch().logs("no player DiceBot with that password")
    assert retry_delays(game.daemon)[0] >= 45
    game.configure(password=right)
    await game.shell("reload")
    await game.daemon.ready()
    assert "Wrong1password" not in game.daemon.log
    assert len(proxy.pairs) == 2


@ensureDeferred
async def test_a_banned_site_is_explained_and_brings_no_login_storm(own_server, game, proxy):
    await game.wizard.run(["@admin forbid_site=127.0.0.1 255.255.255.255"])
    await game.launch().logs("may be banned", times=3)
    assert retry_delays(game.daemon)[2] >= 45
    await game.daemon.stop()
    assert len(proxy.pairs) == 3


@ensureDeferred
async def test_two_games_keep_their_own_rules_and_records(
    own_server, game, tinymux, tmp_path_factory
):
    other = Game(tmp_path_factory.mktemp("other"), tinymux, spawn=game.spawn)
    try:
        await other.enter_as_wizard()
        assert "--game" in await other.install("--config", game.config, fails=True)
        await other.install("--config", game.config, "--game", "second")
        game.configure(game="second", ruleset="zodiac")
        await game.launch().ready(times=2)
        ann, bob = await game.player("Ann"), await other.player("Bob")
        assert "6 dice" in await ann.ask("+roll 6")
        line = await bob.ask("+roll 6")
        assert ("skill 6" in line, roll_number(line)) == (True, 1)
        assert "Ann" not in await bob.ask("+roll/verify 1")
        other.server.kill()
        await game.daemon.logs("second: Cannot reach")
        assert roll_number(await ann.ask("+roll 6")) == 2
        other.server.start()
        await game.daemon.ready(times=3)
        assert [roll["player"] for roll in await game.ledger("--game", "second")] == ["Bob"]
    finally:
        await other.close()


def self_signed(host, names_it=True):
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, host)])
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    if names_it:
        builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName(host)]), False)
    certificate = builder.sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    public = certificate.public_bytes(pem)
    options = ssl.PrivateCertificate.loadPEM(secret + public).options()
    return options, public, certificate.fingerprint(hashes.SHA256()).hex(":")


@pytest.mark.parametrize("trust", ["pin", "authority", "nothing", "another pin", "another name"])
@ensureDeferred
async def test_tls(game, trust):
    options, pem, fingerprint = self_signed(
        "elsewhere.test" if trust == "another name" else "localhost"
    )
    (game.folder / "game.pem").write_bytes(pem)
    keys = {
        # As openssl prints it.
        "pin": {"tls_fingerprint": f"sha256 Fingerprint={fingerprint.upper()}"},
        "another pin": {"tls_fingerprint": "ab" * 32},
        "nothing": {"tls": True},
    }.get(trust, {"tls_ca": "game.pem"})
    front = Proxy(game.port, tls=options)
    try:
        game.configure(host="localhost", port=front.port, **keys)
        daemon = game.launch()
        if trust in ("pin", "authority"):
            await daemon.ready()
            assert "Ann rolls" in await (await game.player("Ann")).ask("+roll 6")
        else:
            await daemon.logs(fingerprint.upper() if trust == "another pin" else "TLS failed")
            assert not any(end.passed for end, _ in front.pairs)
        daemon.kill()
    finally:
        await front.close()


@ensureDeferred
async def test_a_certificate_that_names_no_host_is_refused_plainly_until_it_is_pinned(stock):
    options, _, fingerprint = self_signed("localhost", names_it=False)
    front = Proxy(stock.port, tls=options)
    install = ("install", f"127.0.0.1:{front.port}", "--wizard", stock.wizard_name)
    try:
        assert "--tls-fingerprint" in await stock.shell(*install, "--tls", fails=True)
        await stock.shell(*install, "--tls-fingerprint", fingerprint)
    finally:
        await front.close()


@ensureDeferred
async def test_secrets_from_elsewhere_json_logs_systemd_notices_and_the_monitor(game):
    password, secret, port = game.setting("password"), game.setting("secret"), free_port()
    (game.folder / "secret.txt").write_text(secret + "\r\n")
    game.configure({"monitor_port": port}, password={"env": "BOT"}, secret={"file": "secret.txt"})
    assert "games.main.password" in await game.shell("run", fails=True)
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(f"\0mushbridge-test-{port}")
        manager.settimeout(PATIENCE)
        notify = f"@mushbridge-test-{port}"
        daemon = await game.launch(
            "--log-format", "json", BOT=password, NOTIFY_SOCKET=notify
        ).ready()
        assert {manager.recv(99), manager.recv(99)} == {b"READY=1", b"WATCHDOG=1"}
        await (await game.player("Ann")).ask("+roll 6")
        status, health = await fetch(port, "/health")
        assert (status, json.loads(health)["games"]["main"]["serving"]) == (200, True)
        assert 'mushbridge_rolls_total{game="main"} 1.0' in (await fetch(port, "/metrics"))[1]
        with open("/proc/net/tcp") as sockets:
            assert f"0100007F:{port:04X} 00000000:0000 0A" in sockets.read()
        await game.wizard.run(["@newpassword *DiceBot=Changed1pass", "@boot *DiceBot"])
        await daemon.logs("with that password")
        assert (await fetch(port, "/health"))[0] == 503
        assert await daemon.stop() == 0
        while (notice := manager.recv(99)) == b"WATCHDOG=1":
            pass
        assert notice == b"STOPPING=1"
    assert all(json.loads(line)["message"] for line in daemon.log.splitlines())
    assert password not in daemon.log
    assert secret not in daemon.log


@ensureDeferred
async def test_a_backup_made_while_rolling_restores_with_the_gap_recorded(game):
    await game.start(limits={"burst": 1000})
    ann = await game.player("Ann")
    await ann.sees(ann.roll())
    copying = Deferred.fromCoroutine(game.shell("backup", "copy.sqlite"))
    while not copying.called:
        await ann.sees(ann.roll())
        await pause(0.1)
    await copying
    copy = game.folder / "copy.sqlite"
    assert stat.S_IMODE(copy.stat().st_mode) == 0o600
    await ann.sees(ann.roll())
    highest, seeds = roll_number(ann.results()[-1]), await ann.ask("+roll/seeds")
    assert "already running" in await game.shell("restore", copy, fails=True)
    game.daemon.kill()
    await game.shell("restore", copy)
    kept = (await game.ledger())[-1]["id"]
    await game.launch().ready()
    assert roll_number(await ann.ask("+roll 6")) == highest + 1
    assert (await ann.ask("+roll/seeds")).split("\n")[2] not in seeds
    assert f"Rolls {kept + 1} to {highest} are recorded as lost" in await game.shell("verify")
    assert len(set(map(roll_number, ann.results()))) == len(ann.results())


@ensureDeferred
async def test_a_newer_format_is_refused_and_left_alone(game):
    await game.start()
    await game.wizard.run([f"@edit {BRIDGE}/SEND=mushbridge {VERSION},mushbridge 99"])
    await game.daemon.logs("softcode speaks version 99")
    await game.daemon.stop()
    ledger = game.folder / "ledger.sqlite"
    with closing(sqlite3.connect(ledger)) as database:
        database.execute("PRAGMA user_version = 99")
    before = ledger.read_bytes()
    assert "ledger format is version 99" in await game.shell("run", fails=True)
    assert ledger.read_bytes() == before


@ensureDeferred
async def test_a_reload_during_a_pending_connect_leaves_one_link(game, proxy):
    # A listener whose queue is full neither accepts a connection nor refuses it.
    with (
        socket.create_server(("127.0.0.1", 0), backlog=0) as deaf,
        socket.create_connection(deaf.getsockname()),
    ):
        game.configure(port=deaf.getsockname()[1])
        daemon = game.launch()
        await until(lambda: connecting_to(deaf.getsockname()[1]))
        game.configure(port=proxy.port)
        await daemon.reload()
        await daemon.ready()
        assert not connecting_to(deaf.getsockname()[1])
    await daemon.stop()
    assert (len(proxy.pairs), "Trying again" in daemon.log) == (1, False)


def connecting_to(port):
    with open("/proc/net/tcp") as sockets:
        return f"0100007F:{port:04X} 02" in sockets.read()


@ensureDeferred
async def test_a_reload_keeps_the_games_if_the_config_has_none(game):
    await game.start()
    game.config.write_text("version = 1\n")
    await game.daemon.reload()
    assert "lists no games" in game.daemon.log
    assert "Ann rolls" in await (await game.player("Ann")).ask("+roll 6")


@ensureDeferred
async def test_raised_limits_reach_a_player_who_is_at_the_old_ones(game):
    await game.start(limits={"burst": 2, "per_second": 0.001})
    ann = await game.player("Ann")
    assert ["Too many" in await ann.ask("+roll 6") for _ in range(3)] == [False, False, True]
    game.configure(limits={"burst": 10, "per_second": 0.001})
    await game.daemon.reload()
    await game.paced()
    # The object ignores a player for the rest of the second in which it refused them.
    await pause(1.1)
    assert ["Too many" in await ann.ask("+roll 6") for _ in range(11)] == [False] * 10 + [True]


@pytest.mark.parametrize("configured", [{}, {"command_burst": 6, "commands_per_second": 1}])
@ensureDeferred
async def test_a_lifted_quota_is_used_unless_the_config_says_otherwise(game, proxy, configured):
    """Each roll waits for the one before, so each needs a batch of its own."""
    if game.dialect.key == "pennmush":
        pytest.skip("PennMUSH's quota is compiled in")
    quota = "@admin command_quota_max={}", "@admin command_quota_increment={}"
    await game.wizard.run([command.format(5000) for command in quota])
    try:
        began = time.monotonic()
        await game.start(limits={"burst": 1000}, **configured)
        ann = await game.player("Ann")

        async def beyond_one_a_second():
            """Rolls once more, and says how far the batches sent are ahead of a stock quota."""
            await ann.first("+roll 6")
            last = re.findall(rb"mushbridge-reply \w{8}(\w{3})", proxy.pairs[-1][0].passed)[-1]
            return int(last, 16) - (time.monotonic() - began)

        if configured:
            assert max([await beyond_one_a_second() for _ in range(10)]) <= 6
        else:
            for _ in waits(lambda: "The daemon kept to a stock quota."):
                if await beyond_one_a_second() > 100:
                    break
    finally:
        await game.wizard.run([quota[0].format(100), quota[1].format(1)])


def demo(folder, lines, **environment):
    return subprocess.run(
        [*COMMAND, "demo"],
        input=lines,
        env=os.environ | {"TMPDIR": str(folder)} | environment,
        cwd=folder,
        capture_output=True,
        text=True,
        timeout=PATIENCE,
        check=True,
    ).stdout


def test_the_demo_takes_piped_input_and_leaves_nothing(own_server, tinymux, tmp_path):
    shown = demo(
        tmp_path, "+roll 6@6\nsay hello\n+roll coord + glassmaking vs 7 # é\nmake goblet\n"
    )
    assert re.search(r"Ann \(rolled by Glass Furnace\).*\n(You make a|The) goblet", shown)
    assert shown.index("Ann rolls 6 dice") < shown.index("hello") < shown.index("Glassmaking 2")
    assert "potrzebie" not in shown
    port = int(shown.split("127.0.0.1:")[1].split(",")[0])
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))
    assert list(tmp_path.iterdir()) == []


def test_without_tinymux_the_demo_says_so_and_opens_the_console(tmp_path):
    shown = demo(tmp_path, "+roll 6@6\n", MUSHBRIDGE_TINYMUX=str(tmp_path))
    assert "TinyMUX cannot be had" in shown
    assert "<Dice> Ann rolls 6 dice at difficulty 6" in shown
