"""A web site on loopback, and a resolver by which it seems public. Nothing else is reachable."""

import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from consensus.uploads import fetching

SEEMS_PUBLIC = "127.0.0.2"


class Site(ThreadingHTTPServer):
    def __init__(self):
        super().__init__((SEEMS_PUBLIC, 0), Handler)
        self.pages, self.visits = {}, []
        self.names = {"example.test": [SEEMS_PUBLIC], "inner.test": ["127.0.0.1"]}
        self.url = f"http://example.test:{self.server_port}"

    def serves(self, path, body, status=200, **headers):
        """`body` may be an endless iterator of bytes."""
        headers = {"Content-Type": "text/html"} | {
            n.replace("_", "-"): v for n, v in headers.items()
        }
        self.pages[path] = status, headers, [body.encode()] if isinstance(body, str) else body
        return self.url + path


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.visits.append(self.headers["Host"] + self.path)
        status, headers, chunks = self.server.pages.get(self.path, (404, {}, []))
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        with suppress(OSError):
            for chunk in chunks:
                self.wfile.write(chunk)

    def log_message(self, *_):
        pass


@pytest.fixture
def web(monkeypatch):
    site, is_public, resolve = Site(), fetching.is_public, socket.getaddrinfo

    def resolved(host, port, *arguments, **options):
        addresses = site.names.get(host, [host])
        addresses = addresses() if callable(addresses) else addresses
        if not all(address.startswith("127.") for address in addresses):
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return [found for each in addresses for found in resolve(each, port, *arguments, **options)]

    monkeypatch.setattr(socket, "getaddrinfo", resolved)
    monkeypatch.setattr(fetching, "is_public", lambda ip: ip == SEEMS_PUBLIC or is_public(ip))
    threading.Thread(target=site.serve_forever, args=[0.02], daemon=True).start()
    yield site
    site.shutdown()
    site.server_close()
