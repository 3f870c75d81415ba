"""Serves one page and its trees to this machine alone, behind a random token. It reads no file."""

import json
import re
import secrets
import selectors
import threading
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from linkwood.runtime.jobs import Job

_LOOPBACK = "127.0.0.1"
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")
"""Any port will do, as a tunnel may change it. Other names could be another site's, rebound."""

_LONGEST_REQUEST = 1 << 20
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Server(ThreadingHTTPServer):
    """``GET url`` gives `page`, and ``POST url/tree`` what `answer` makes of the JSON sent."""

    def __init__(self, page: str, answer: Callable[[Any], str], port: int) -> None:
        self.page, self.answer, self.closed = page.encode(), answer, False
        self.home, self.computing = f"/{secrets.token_urlsafe(24)}/", threading.Lock()
        super().__init__((_LOOPBACK, port), _Handler)
        self.url = f"http://{_LOOPBACK}:{self.server_port}{self.home}"
        self.tickets: set[str] = set()

    def server_close(self) -> None:
        """Also wait until a computation, if there is one, has noticed."""
        self.closed = True
        super().server_close()
        with self.computing:
            pass

    def ticket(self) -> str:
        """An address that leads to the page once: other users can read a browser's arguments."""
        path = f"/{secrets.token_urlsafe(24)}"
        self.tickets.add(path)
        return f"http://{_LOOPBACK}:{self.server_port}{path}"


class _Lookout:
    """Takes the place of a job's progress bar, and ends the job once nobody waits for its tree."""

    task_ids = (0,)

    def __init__(self, handler: "_Handler") -> None:
        self.server, self.selector = handler.server, selectors.DefaultSelector()
        self.selector.register(handler.connection, selectors.EVENT_READ)

    def update(self, *task: int, **progress: Any) -> None:
        """The request has been read, so anything more from the browser is its hanging up."""
        if self.server.closed or self.selector.select(0):
            raise ConnectionAbortedError

    def stop(self) -> None:
        self.selector.close()


class _Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = 60
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(ConnectionError):  # the tab was closed
            super().handle()

    def do_GET(self) -> None:
        if self._asks_for(self.server.home):
            return self._reply(HTTPStatus.OK, self.server.page, "text/html")
        for ticket in filter(self._asks_for, list(self.server.tickets)):
            self.server.tickets.discard(ticket)
            return self._reply(HTTPStatus.SEE_OTHER, b"", Location=self.server.home)
        self._refuse()

    def do_POST(self) -> None:
        if not self._asks_for(f"{self.server.home}tree"):
            return self._refuse()
        try:
            length = int(self.headers.get("Content-Length", 0))
            if not 0 < length <= _LONGEST_REQUEST:
                raise ValueError(f"a request must have 1 to {_LONGEST_REQUEST:,} bytes")
            request = json.loads(self.rfile.read(length))
            with self.server.computing, Job(progress=True) as job:
                job.bar = _Lookout(self)
                job.bar.update()
                tree = self.server.answer(request)
        except (ValueError, MemoryError) as error:
            return self._reply(HTTPStatus.BAD_REQUEST, str(error).encode())
        self._reply(HTTPStatus.OK, tree.encode(), "application/json")

    def _asks_for(self, path: str) -> bool:
        ours = _OWN_HOST.fullmatch(self.headers.get("Host", "")) is not None
        return ours and secrets.compare_digest(self.path.encode(), path.encode())

    def _refuse(self) -> None:
        self._reply(HTTPStatus.NOT_FOUND, b"Open the whole address that Linkwood printed.")

    def _reply(self, status: int, body: bytes, kind: str = "text/plain", **headers: str) -> None:
        self.send_response(status)
        headers |= {"Content-Type": f"{kind}; charset=utf-8", "Content-Length": str(len(body))}
        for name, value in (_HEADERS | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """Nothing is logged, as each path holds the token."""
