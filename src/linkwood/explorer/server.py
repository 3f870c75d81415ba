"""Serves one page and its trees to this machine alone, behind a random token. It reads no file."""

import json
import re
import secrets
import threading
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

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
        super().__init__((_LOOPBACK, port), _Handler)
        self.page, self.answer = page.encode(), answer
        self.home, self.computing = f"/{secrets.token_urlsafe(24)}/", threading.Lock()
        self.url = f"http://{_LOOPBACK}:{self.server_port}{self.home}"
        self.tickets: set[str] = set()

    def ticket(self) -> str:
        """An address that leads to the page once: other users can read a browser's arguments."""
        path = f"/{secrets.token_urlsafe(24)}"
        self.tickets.add(path)
        return f"http://{_LOOPBACK}:{self.server_port}{path}"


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
            with self.server.computing:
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
