"""Serving the site. The reactor only routes; pages are made in a few threads."""

import errno
import threading
from typing import Any

from klein import Klein
from twisted.internet.defer import Deferred
from twisted.internet.error import CannotListenError
from twisted.internet.threads import deferToThreadPool
from twisted.python.threadpool import ThreadPool
from twisted.web import server

from mushbridge.basics.errors import Refusal
from mushbridge.config import Address
from mushbridge.web.site import Response, Site

_THREADS = 2
MOST_WAITING = 24
_IDLE_SECONDS = 60

_POLICY = "default-src 'none'; base-uri 'none'; frame-ancestors 'none'; "
_HEADERS = {
    "content-security-policy": _POLICY + "style-src 'self'; img-src 'self'; form-action 'self'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    "cache-control": "no-cache",
    "server": "mushbridge",
}
# A chart opened by itself carries its own dark colours.
_CHART_POLICY = _POLICY + "style-src 'unsafe-inline'; form-action 'none'"


class _Request(server.Request):
    """No page takes a body, so none is stored, however long."""

    def gotLength(self, length: int | None) -> None:
        super().gotLength(0)  # type: ignore[no-untyped-call]

    def handleContentChunk(self, data: bytes) -> None:
        pass

    def render(self, resrc: Any) -> None:
        for name, value in _HEADERS.items():
            self.responseHeaders.setRawHeaders(name, [value])
        # Klein logs a traceback for a path that is not UTF-8. It is only a page that is not here.
        self.postpath = [part.decode(errors="replace").encode() for part in self.postpath or ()]
        super().render(resrc)  # type: ignore[no-untyped-call]


class Server:
    _app = Klein()

    def __init__(self, reactor: Any, site: Site) -> None:
        self._reactor, self._site = reactor, site
        self._pool = ThreadPool(0, _THREADS, "pages")
        self._places = threading.BoundedSemaphore(MOST_WAITING)

    def listen(self, host: str, port: int) -> str:
        """Returns the address to visit. Port 0 takes any free one."""
        factory = server.Site(self._app.resource(), _Request, timeout=_IDLE_SECONDS)
        try:
            listening = self._reactor.listenTCP(port, factory, interface=host)
        except CannotListenError as error:
            raise Refusal(
                _cannot_listen(Address(host=host, port=port), error.socketError)
            ) from None
        self._pool.start()
        self._reactor.addSystemEventTrigger("during", "shutdown", self._pool.stop)
        return f"http://{Address(host=host, port=listening.getHost().port)}/"

    @_app.route("/site.css", methods=["GET"])
    def _style(self, request: Any) -> bytes:
        return _send(self._site.style, request)

    @_app.route("/icon.svg", methods=["GET"])
    def _icon(self, request: Any) -> bytes:
        return _send(self._site.icon, request)

    @_app.route("/", methods=["GET"])
    @_app.route("/<path:path>", methods=["GET"])
    def _page(self, request: Any, path: str = "") -> bytes | Deferred[bytes]:
        if not self._places.acquire(blocking=False):
            request.setHeader("retry-after", "5")
            return _send(self._site.busy, request)
        parameters = request.uri.partition(b"?")[2].decode(errors="replace")
        gone = threading.Event()
        request.notifyFinish().addErrback(lambda _: gone.set())

        # The place is freed here and not when a visitor leaves, or the queue would have no bound.
        def make() -> Response:
            try:
                return self._site.busy if gone.is_set() else self._site.respond(path, parameters)
            finally:
                self._places.release()

        return deferToThreadPool(self._reactor, self._pool, make).addCallback(_send, request)


def _send(response: Response, request: Any) -> bytes:
    request.setResponseCode(response.status)
    request.setHeader("content-type", f"{response.kind}; charset=utf-8")
    if picture := response.kind == "image/svg+xml":
        request.setHeader("content-security-policy", _CHART_POLICY)
    if response.download:
        # A page's own link saves a chart. A link from a wiki should still show it.
        how = "inline" if picture else "attachment"
        request.setHeader("content-disposition", f'{how}; filename="{response.download}"')
    body = response.body.encode(errors="replace")
    request.setHeader("content-length", str(len(body)))
    return body


def _cannot_listen(address: Address, error: OSError) -> str:
    if error.errno == errno.EADDRINUSE:
        return f"Port {address.port} is already in use. Choose another with --port."
    return f"The site cannot listen on {address}: {error.strerror or error}."
