"""The token, and the sessions that signing in with it starts."""

import hashlib
import hmac
import re
import secrets
import threading
import time
from contextlib import suppress
from urllib.parse import quote

from flask import Response, g, make_response, redirect, render_template, request
from flask.typing import ResponseReturnValue

from consensus.base.refusal import Refusal
from consensus.base.schema import Data
from consensus.store.database import Database
from consensus.store.named import NamedItems

_COOKIE = "consensus_session"
_SESSION_S = 30 * 86400
# With the style sheets, all that the sign-in page needs.
_PUBLIC = ("/api/health", "/static/icon.svg", "/static/js/theme.js", "/static/vendor/inter.woff2")
_STYLE_SHEET = re.compile(r"/static/css/\w+\.css")
_FREE_GUESSES, _GUESS_EVERY_S = 10, 2.0


class _Session(Data):
    id: str  # when it expires, and then what sets it apart from others

    @property
    def expired(self) -> bool:
        return int(self.id.partition("-")[0]) <= time.time()


class TokenCheck:
    def __init__(self, token: str, database: Database) -> None:
        self._token = token.encode()
        self._ended = NamedItems(database, "ended session", _Session)
        self._guessed_until: dict[str | None, float] = {}
        self._lock = threading.Lock()

    def admit(self, *, api_call: bool) -> ResponseReturnValue | None:
        if request.path in _PUBLIC or _STYLE_SHEET.fullmatch(request.path):
            return None
        g.session = self._session()
        if not api_call:
            return self._admit_to_page()
        if not g.session:
            self.require_bearer()
        return None

    def require_bearer(self) -> None:
        if not self._has_bearer():
            raise Refusal("Send CONSENSUS_TOKEN as `Authorization: Bearer …`, or sign in.", 401)

    def _admit_to_page(self) -> ResponseReturnValue | None:
        """Any page signs in at its own address, so that a link leads on to where it pointed."""
        if request.method != "POST":
            return None if g.session or self._has_bearer() else _form(wrong=False)
        if request.path == "/sign-out":
            return self._end_session(g.session)
        offered = request.form.get("token")
        return self._start_session() if self._is_right(offered) else _form(wrong=bool(offered))

    def _has_bearer(self) -> bool:
        return self._is_right(request.authorization.token if request.authorization else None)

    def _is_right(self, offered: str | None) -> bool:
        """Each wrong guess puts its sender in debt; past a limit, guesses are not looked at."""
        if not offered:
            return False
        with self._lock:
            now = time.monotonic()
            self._guessed_until = {a: t for a, t in self._guessed_until.items() if t > now}
            until = self._guessed_until.get(request.remote_addr, now)
            if until - now > _FREE_GUESSES * _GUESS_EVERY_S:
                raise Refusal("Too many wrong tokens. Wait a few seconds.", 429)
            if hmac.compare_digest(offered.strip().encode(), self._token):
                return True
            self._guessed_until[request.remote_addr] = until + _GUESS_EVERY_S
            return False

    def _seal(self, session: _Session) -> str:
        return (
            f"{session.id}.{hmac.new(self._token, session.id.encode(), hashlib.sha256).hexdigest()}"
        )

    def _session(self) -> _Session | None:
        cookie = request.cookies.get(_COOKIE, "")
        session = _Session(id=cookie.partition(".")[0])
        if not hmac.compare_digest(cookie.encode(), self._seal(session).encode()):
            return None
        # A page's scripts hold nothing private, and must load while the store is down.
        ended = not request.path.startswith("/static/") and self._ended.find(session.id)
        return None if ended or session.expired else session

    def _start_session(self) -> Response:
        query = quote(request.query_string, safe="=&%+")
        address = "/" + quote(request.path.lstrip("/")) + (f"?{query}" if query else "")
        response = make_response(redirect(address, 303))
        response.set_cookie(
            _COOKIE,
            self._seal(_Session(id=f"{int(time.time()) + _SESSION_S}-{secrets.token_hex(8)}")),
            max_age=_SESSION_S,
            httponly=True,
            samesite="Lax",  # sent with a link from another site, and never with its writes
            secure=(request.origin or "").startswith("https:"),
        )
        return response

    def _end_session(self, session: _Session | None) -> Response:
        """It is noted in the store, so that a copy of its cookie fails too, on every server."""
        for earlier in self._ended.all():
            if earlier.expired:
                with suppress(Refusal):  # another server has just removed it
                    self._ended.delete(earlier.id)
        if session:
            self._ended.add(session.id, session)
        response = make_response(redirect("/", 303))
        response.delete_cookie(_COOKIE)
        return response


def _form(*, wrong: bool) -> tuple[str, int]:
    return render_template("sign-in.html", wrong=wrong), 401
