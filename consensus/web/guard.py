"""Who may talk to the server, and what its pages may load."""

import hashlib
import hmac
import ipaddress
import re
import secrets
import threading
import time
from urllib.parse import quote, urlsplit

from flask import Flask, Response, g, make_response, redirect, render_template, request
from flask.typing import ResponseReturnValue

from consensus.refusal import Refusal

_COOKIE = "consensus_session"
_SESSION_S = 30 * 86400
_POLICY = (
    "default-src 'none'; script-src 'self' 'nonce-{nonce}'; style-src 'self'; font-src 'self'; "
    "img-src 'self' blob:; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'"
)
# With the style sheets, all that the sign-in page needs.
_PUBLIC = ("/api/health", "/static/icon.svg", "/static/js/theme.js", "/static/vendor/inter.woff2")
_STYLE_SHEET = re.compile(r"/static/css/\w+\.css")
_FREE_GUESSES, _GUESS_EVERY_S = 10, 2.0


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def is_api_call() -> bool:
    return request.path.startswith(("/api/", "/v1/"))


def install(app: Flask, token: str | None) -> None:
    app.before_request(_refuse_cross_site_writes)
    app.before_request(_TokenCheck(token).admit if token else _refuse_foreign_hosts)
    app.after_request(_add_headers)


def _refuse_foreign_hosts() -> None:
    """A site can point its own name at 127.0.0.1, and would then count as the same origin."""
    if not is_loopback(urlsplit(f"//{request.host}").hostname or ""):
        raise Refusal("Open Consensus as localhost. Any other name needs CONSENSUS_TOKEN.", 403)


def _refuse_cross_site_writes() -> None:
    g.nonce = secrets.token_urlsafe(12)
    if request.method in ("GET", "HEAD", "OPTIONS"):
        return
    foreign = request.origin and request.origin.partition("://")[2] != request.headers.get("Host")
    if foreign or request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site"):
        raise Refusal("Another site may not write here. Use Consensus's own page.", 403)


def _add_headers(response: Response) -> Response:
    response.headers["Content-Security-Policy"] = _POLICY.format(nonce=g.nonce)
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "same-origin"
    response.headers["Cross-Origin-Resource-Policy"] = "same-origin"
    response.headers.setdefault("Cache-Control", "no-store")
    return response


class _TokenCheck:
    def __init__(self, token: str) -> None:
        self._token = token.encode()
        self._guessed_until: dict[str | None, float] = {}
        self._lock = threading.Lock()

    def admit(self) -> ResponseReturnValue | None:
        if request.path in _PUBLIC or _STYLE_SHEET.fullmatch(request.path) or self._has_session():
            return None
        signing_in = request.method == "POST" and not is_api_call()
        bearer = request.authorization.token if request.authorization else None
        offered = request.form.get("token") if signing_in else bearer
        if offered and self._is_right(offered):
            return self._start_session() if signing_in else None
        if is_api_call():
            raise Refusal("Send CONSENSUS_TOKEN as `Authorization: Bearer …`, or sign in.", 401)
        return render_template("sign-in.html", wrong=bool(offered)), 401

    def _is_right(self, offered: str) -> bool:
        """Each wrong guess puts its sender in debt; past a limit, guesses are not looked at."""
        with self._lock:
            now = time.monotonic()
            self._guessed_until = {a: t for a, t in self._guessed_until.items() if t > now}
            until = self._guessed_until.get(request.remote_addr, now)
            if until - now > _FREE_GUESSES * _GUESS_EVERY_S:
                raise Refusal("Too many wrong tokens. Wait a few seconds.", 429)
            if hmac.compare_digest(offered.encode(), self._token):
                return True
            self._guessed_until[request.remote_addr] = until + _GUESS_EVERY_S
            return False

    def _seal(self, expires: str) -> str:
        return f"{expires}.{hmac.new(self._token, expires.encode(), hashlib.sha256).hexdigest()}"

    def _has_session(self) -> bool:
        cookie = request.cookies.get(_COOKIE, "")
        expires = cookie.partition(".")[0]
        sealed = hmac.compare_digest(cookie.encode(), self._seal(expires).encode())
        return sealed and int(expires) > time.time()

    def _start_session(self) -> Response:
        response = make_response(redirect("/" + quote(request.path.lstrip("/")), 303))
        response.set_cookie(
            _COOKIE,
            self._seal(str(int(time.time()) + _SESSION_S)),
            max_age=_SESSION_S,
            httponly=True,
            samesite="Strict",
            secure=(request.origin or "").startswith("https:"),
        )
        return response
