"""Who may talk to the server, and what its pages may load."""

import ipaddress
import secrets
from urllib.parse import urlsplit

from flask import Flask, Response, g, request
from flask.typing import ResponseReturnValue

from consensus.base.refusal import Refusal
from consensus.store.database import Database
from consensus.web.sign_in import TokenCheck

_POLICY = (
    "default-src 'none'; script-src 'self' 'nonce-{nonce}'; style-src 'self'; font-src 'self'; "
    "img-src 'self' blob: data:; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'"
)
_EXTENSIONS = ("chrome-extension://", "moz-extension://", "safari-web-extension://")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def is_api_call() -> bool:
    return request.path.startswith(("/api/", "/v1/"))


def install(app: Flask, token: str | None, database: Database) -> None:
    check = TokenCheck(token, database) if token else None

    @app.before_request
    def admit() -> ResponseReturnValue | None:
        g.nonce = secrets.token_urlsafe(12)
        if check and _is_from_extension():
            g.extension = request.origin
            if request.method == "OPTIONS":  # the browser's own question, which has no token
                return Response(status=204)
            check.require_bearer()
            return None
        _refuse_cross_site_writes()
        if check is None:
            _refuse_foreign_hosts()
            return None
        return check.admit(api_call=is_api_call())

    app.after_request(_add_headers)


def _is_from_extension() -> bool:
    return request.path.startswith("/v1/") and (request.origin or "").startswith(_EXTENSIONS)


def _refuse_foreign_hosts() -> None:
    """A site can point its own name at 127.0.0.1, and would then count as the same origin."""
    if not is_loopback(urlsplit(f"//{request.host}").hostname or ""):
        raise Refusal("Open Consensus as localhost. Any other name needs CONSENSUS_TOKEN.", 403)


def _refuse_cross_site_writes() -> None:
    if request.method in ("GET", "HEAD", "OPTIONS"):
        return
    if _is_from_extension():
        raise Refusal("For a browser extension, set CONSENSUS_TOKEN and give it as the key.", 403)
    foreign = request.origin and request.origin.partition("://")[2] != request.headers.get("Host")
    if foreign or request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site"):
        raise Refusal("Another site may not write here. Use Consensus's own page.", 403)


def _add_headers(response: Response) -> Response:
    response.headers.setdefault("Content-Security-Policy", _POLICY.format(nonce=g.nonce))
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "same-origin"
    response.headers["Cross-Origin-Resource-Policy"] = "same-origin"
    if "extension" in g:
        response.access_control_allow_origin = g.extension
        if asked := request.access_control_request_headers:
            response.access_control_allow_headers = asked
    response.headers.setdefault("Cache-Control", "no-store")
    return response
