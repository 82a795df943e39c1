"""Fetches a page that the user attaches: from public addresses only, in limited time and size."""

import ipaddress
import socket
import threading
from concurrent.futures import Future
from contextlib import ExitStack, closing, suppress
from http.client import HTTPException
from pathlib import PurePosixPath
from urllib.parse import urldefrag, urljoin

import httpx
import urllib3
from urllib3.connection import HTTPConnection

from consensus.base.refusal import MOST_FILE_BYTES, Refusal, check_file_size
from consensus.requests.schema import Document
from consensus.uploads.documents import WEB_PAGE, kind_of, read_as

MOST_SECONDS = 15
_MOST_REDIRECTS = 5
_CONNECTING_S = 5
_PORTS = {"http": 80, "https": 443}
_HEADERS = {"User-Agent": "consensus-tree/0.1", "Accept-Encoding": "gzip", "Accept": "*/*"}
_HOLD_AN_IPV4 = tuple(map(ipaddress.ip_network, ("64:ff9b::/96", "::/96", "::ffff:0:0:0/96")))


def fetch(url: str, *, offline: bool) -> Document:
    if offline:
        raise Refusal("Offline mode is on, so no page is fetched.", 409)
    url = urldefrag(url.strip() if "://" in url else f"https://{url.strip()}").url
    media, data = _Visit().within_the_time(url)
    if "html" in media:
        return read_as(WEB_PAGE, url, data)
    kind = kind_of(PurePosixPath(url).stem, data)  # what an address ends in says little
    return read_as(WEB_PAGE if kind == "HTML" and not media else kind, url, data)


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        if any(ip in network for network in _HOLD_AN_IPV4):
            return is_public(str(ipaddress.IPv4Address(ip.packed[-4:])))
        if ip.is_site_local:
            return False
    return ip.is_global and not ip.is_multicast


class _Visit:
    """It runs on a thread, since neither a resolver nor a dripping server keeps a deadline."""

    def __init__(self) -> None:
        self._line: socket.socket | None = None
        self._given_up = False

    def within_the_time(self, url: str) -> tuple[str, bytes]:
        outcome: Future[tuple[str, bytes]] = Future()

        def work() -> None:
            try:
                outcome.set_result(self._follow(url))
            except Exception as error:
                outcome.set_exception(error)

        (thread := threading.Thread(target=work, daemon=True)).start()
        thread.join(MOST_SECONDS)
        if not outcome.done():
            self._hang_up()
            raise Refusal(f"{url} did not finish in {MOST_SECONDS} seconds, which is the limit.")
        try:
            return outcome.result()
        except ValueError as error:
            if not isinstance(error, OSError):  # a bad certificate is both
                raise Refusal(f"{url} is no web address, or leads to none.") from None
            raise _failed(url, error) from None
        except (OSError, HTTPException, urllib3.exceptions.HTTPError) as error:
            raise _failed(url, error) from None

    def _hang_up(self) -> None:
        self._given_up = True
        if self._line:
            with suppress(OSError):
                self._line.shutdown(socket.SHUT_RDWR)

    def _follow(self, first: str) -> tuple[str, bytes]:
        url = first
        for _ in range(_MOST_REDIRECTS + 1):
            with ExitStack() as stack:
                response = self._get(url, stack)
                if location := response.get_redirect_location():
                    url = urljoin(url, location)
                    continue
                if response.status != 200:
                    fix = "Save it from your browser, and attach the file."
                    raise Refusal(f"{first} answered HTTP {response.status}. {fix}")
                data = bytearray()
                for chunk in response.stream(2**16, decode_content=True):
                    data += chunk
                    if len(data) > MOST_FILE_BYTES:
                        break
                check_file_size(first, bytes(data))
                return response.headers.get("Content-Type", "").lower(), bytes(data)
        raise Refusal(f"{first} redirects more than {_MOST_REDIRECTS} times, or in a loop.")

    def _get(self, url: str, stack: ExitStack) -> urllib3.BaseHTTPResponse:
        parts = urllib3.util.parse_url(url)
        if parts.scheme not in _PORTS or not parts.host:
            raise Refusal("Only http and https addresses are fetched.")
        if parts.auth:
            raise Refusal("An address with a name or a password in it is not fetched.")
        host = parts.host.strip("[]")
        line = stack.enter_context(_connected(host, parts.port or _PORTS[parts.scheme]))
        self._line = stack.enter_context(line.dup())  # TLS takes the first one over
        if self._given_up:
            raise TimeoutError
        connection = stack.enter_context(closing(HTTPConnection(host, timeout=MOST_SECONDS + 1)))
        if parts.scheme == "https":
            line = httpx.create_ssl_context().wrap_socket(line, server_hostname=host)
        connection.sock = line
        headers = _HEADERS | {"Host": parts.netloc or host}
        connection.request("GET", parts.request_uri, headers=headers, preload_content=False)
        return stack.enter_context(closing(connection.getresponse()))


def _connected(host: str, port: int) -> socket.socket:
    """The name is resolved once, so the address that is checked is the one that is reached."""
    found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    if not all(is_public(str(address[0])) for *_, address in found):
        fix = "Save the page from your browser, and attach the file."
        raise Refusal(f"{host} is not a public address, so it is not fetched. {fix}")
    failure = OSError("it has no address")
    for family, kind, _, _, address in found:
        line = socket.socket(family, kind)
        line.settimeout(_CONNECTING_S)
        try:
            line.connect(address)
            return line
        except OSError as error:
            line.close()
            failure = error
    raise failure


def _failed(url: str, error: Exception) -> Refusal:
    cause = getattr(error, "verify_message", None) or getattr(error, "strerror", None)
    return Refusal(f"{url} could not be fetched: {cause or 'its reply broke off'}.")
