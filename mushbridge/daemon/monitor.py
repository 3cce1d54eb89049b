"""/health and /metrics, on loopback only."""

import json
from collections.abc import Iterator
from typing import Any

from twisted.internet.error import CannotListenError
from twisted.web.resource import Resource
from twisted.web.server import Site

from mushbridge.basics.errors import Refusal
from mushbridge.daemon.service import Service

_COUNTERS = {
    "requests": "Requests received.",
    "rolls": "Rolls recorded.",
    "throttled": "Requests refused because one player sent too many.",
    "unrecorded": "Requests refused because the ledger could not be written.",
    "unsigned": "Lines that were read as the bridge object's, and failed its signature.",
    "batches": "Batches acknowledged, heartbeats included.",
    "connections": "Logins to the game.",
}


def listen(reactor: Any, port: int, service: Service) -> None:
    try:
        reactor.listenTCP(port, Site(_Monitor(service), timeout=30), interface="127.0.0.1")
    except CannotListenError as error:
        raise Refusal(f"monitor_port {port} cannot be used: {error.socketError}.") from None


class _Monitor(Resource):
    isLeaf = True

    def __init__(self, service: Service) -> None:
        super().__init__()
        self._service = service

    def render_GET(self, request: Any) -> bytes:
        page = {b"/health": self._health, b"/metrics": self._metrics}.get(request.path)
        code, kind, body = page() if page else (404, "text/plain", b"Try /health or /metrics.\n")
        request.setResponseCode(code)
        request.setHeader("content-type", kind)
        return body

    def _health(self) -> tuple[int, str, bytes]:
        games = {
            name: {
                "serving": link.bridge.serving,
                "link": link.state,
                "trouble": link.bridge.delivery.trouble or link.trouble,
            }
            for name, link in self._service.links.items()
        }
        fault = self._service.ledger_thread.fault
        well = not fault and all(game["serving"] for game in games.values())
        body = json.dumps({"ok": well, "ledger": fault or "ok", "games": games})
        return 200 if well else 503, "application/json", body.encode()

    def _metrics(self) -> tuple[int, str, bytes]:
        try:
            import prometheus_client as prometheus
        except ImportError:
            return 501, "text/plain", b"Metrics need the extra: pip install '.[metrics]'\n"
        body = prometheus.generate_latest(self) + prometheus.generate_latest()
        return 200, "text/plain; version=0.0.4; charset=utf-8", body

    def collect(self) -> Iterator[Any]:
        from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily

        bridges = [link.bridge for link in self._service.links.values()]
        for key, meaning in _COUNTERS.items():
            counter = CounterMetricFamily(f"mushbridge_{key}", meaning, labels=["game"])
            for bridge in bridges:
                counter.add_metric([bridge.name], bridge.counts[key])
            yield counter
        up = GaugeMetricFamily("mushbridge_up", "1 if rolls are being served.", labels=["game"])
        owed = GaugeMetricFamily("mushbridge_open", "Requests not yet answered.", labels=["game"])
        for bridge in bridges:
            up.add_metric([bridge.name], bridge.serving and not self._service.ledger_thread.fault)
            owed.add_metric([bridge.name], bridge.delivery.open_requests)
        yield from (up, owed)
