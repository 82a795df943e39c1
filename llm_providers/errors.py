"""Turns any vendor's failure into one of a few kinds, with its own words and what to do."""

import json
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from typing import Any, Literal

ErrorKind = Literal[
    "auth", "credit", "quota", "model", "request", "too_long", "rate_limit", "server",
    "connection", "timeout", "truncated", "refused", "empty", "unreadable", "offline", "budget",
]  # fmt: skip
Scope = Literal["model", "free", "account"]  # "free" is all of an account's free models

ADVICE: dict[ErrorKind, str] = {
    "auth": "Check the key in Settings, or run `consensus doctor`.",
    "credit": "Add credit or raise the spending limit, and retry; or leave this seat out.",
    "quota": "Retry when the quota renews, move to a larger plan, or pick another model.",
    "model": "Pick a current model in Settings, or run `consensus doctor`.",
    "request": "Change the setting that it names, or pick another model.",
    "too_long": "Shorten the question or documents, or pick a model with a longer context.",
    "rate_limit": "Wait and retry this seat, or lower the route's limits in Settings.",
    "server": "The fault is the provider's; retry this seat later.",
    "connection": "Check the network and the route's address, then retry this seat.",
    "timeout": "Retry this seat, or raise the time limits.",
    "truncated": "Raise the output limit, or pick a model that thinks less.",
    "refused": "Reword the question, or pick another model.",
    "empty": "Retry this seat, or pick another model.",
    "unreadable": "Retry this seat, or pick a stronger model.",
    "offline": "Use a local model, or turn offline mode off.",
    "budget": "Resume with a higher budget.",
}


@dataclass(frozen=True)
class Limit:
    """What a provider said of the limit, passing or spent, that turned a call away."""

    scope: Scope = "model"
    by_the_minute: bool = False
    per_minute: int | None = None  # of calls


class ProviderError(Exception):
    def __init__(
        self,
        kind: ErrorKind,
        cause: str,
        retry_after: float | None = None,
        limit: Limit | None = None,
    ) -> None:
        super().__init__(cause)
        self.kind = kind
        self.cause = cause
        self.retry_after = retry_after
        self.limit = limit

    @property
    def passing(self) -> bool:
        return self.kind in ("rate_limit", "server", "connection")

    @property
    def message(self) -> str:
        return f"{self.cause.rstrip('. ')}. {ADVICE[self.kind]}"

    def without(self, key: str | None) -> ProviderError:
        """A copy that is safe to show: some vendors echo the key, whole or starred in part."""
        cause = self.cause.replace(key, "[key]") if key else self.cause
        words = ["[key]" if "***" in word else word for word in cause.split()]
        cause = " ".join(words)
        shown = cause if len(cause) <= 1000 else cause[:1000] + " [shortened]"
        return ProviderError(self.kind, shown, self.retry_after, self.limit)


# Status codes mislead (a bad key is 400 at Gemini and xAI, no credit is 429 at OpenAI and 400 at
# Anthropic), so the body's words come first. Gemini's ordinary 429 also mentions "billing".
_SIGNS: list[tuple[ErrorKind, str]] = [
    ("auth", r"api_key_invalid|invalid_api_key|authentication_error|api key (not valid|expired)"
             r"|(incorrect|invalid) api key"),
    ("rate_limit", r"in_flight_budget_exhausted"),  # OpenRouter's 402 for calls at once
    ("credit", r"insufficient[_ ](quota|balance|credit|funds)|credit balance|billing_error"
               r"|exceeded_current_quota|(all available|any|more) credits|spending limit"
               r"|specified (workspace )?api usage limits|spend_limit_reached"
               r"|(budget|key) limit exceeded|spend(ing)? cap|credits (are |is )?(deplet|exhaust)"),
    ("too_long", r"context[_ ](length|window|size)|prompt is too long|maximum prompt length"
                 r"|input token count.{0,40}exceeds|too many tokens(?! per| processed)"
                 r"|too large for model"
                 r"|request[_ ]too[_ ]large|exceeded model token limit|reduce the length"),
    ("model", r"model_not_found|model_decommissioned|invalid[_ ]model|not a valid model"
              r"|model.{0,120}(not found|does not exist|decommissioned|was removed|retired)"),
    ("refused", r"(content|bio|misalignment)_policy|content_filter|invalid_prompt"
                r"|requires moderation"),
]  # fmt: skip
_STREAM_SIGNS: list[tuple[ErrorKind, str]] = [
    ("rate_limit", r"rate[_ ]limit|resource_exhausted"),
    ("request", r"invalid_request|data_residency_mismatch"),
]
# Gemini names a quota in its `quotaId`, and gives a model that the plan lacks a limit of 0.
_SPENT = {
    r'limit: 0(?![.,]?\d)|"quotavalue": "0"': "The plan has no quota for this model",
    r'"quotaid": "[^"]*perday': "The daily quota is spent",
}
_NOT_IN_PLAN = r"free (tier|credits|plan)|paid (credits|plan)|upgrade|subscription|credit card"
_LONG_PERIOD = r"(per|/)[ _-]?(day|week|month)|\b(daily|weekly|monthly)\b"
_MINUTE = r"(per|/|\ba)[ _-]?min(ute|\b)|\b[rt]pm\b"
_WAIT = r'(?:"retrydelay": "|(?:retry|try again) (?:in|after) )(\d+(?:\.\d+)?) ?(ms|s)'
_RATES = [
    r"(\d[\d,]{0,8}) (?:api )?(?:calls|requests) ?(?:/|per|a) ?min",
    r"\brpm\)?: (?:limit )?(\d{1,9})",
    r'requestsperminute[^\]]{0,400}?"quotavalue": "(\d{1,9})"',
]
_SCOPES: list[tuple[Scope, str]] = [
    ("free", r"free-models-per"),
    ("model", r"upstream|per[ _-]?model|for model|(this|the) model"),
    ("account", r"(trial|this|your|per) (api )?key|your account|account-wide|organization max"
                r"|in_flight|concurren|at a time"),
]  # fmt: skip
_LONGEST_READ = 20_000
_BY_STATUS: dict[int, ErrorKind] = {
    401: "auth", 402: "credit", 403: "auth", 404: "model", 408: "server", 409: "server",
    410: "model", 413: "too_long", 429: "rate_limit", 498: "server",
}  # fmt: skip


def from_response(status: int, body: str, headers: Mapping[str, str]) -> ProviderError:
    try:
        parsed = json.loads(body)
    except ValueError:
        parsed = f"HTTP {status} {body}"
    error = from_body(parsed, status)
    error.retry_after = _retry_after(headers) or error.retry_after
    return error


def from_body(body: Any, status: int | None = None) -> ProviderError:
    """Classifies an error object, which has no status of its own when it arrives in a stream."""
    dump = json.dumps(body)[:_LONGEST_READ].lower()
    if status is None and (code := re.search(r'"(?:status_)?code": "?([45]\d\d)\b', dump)):
        status = int(code[1])
    signs = _SIGNS if status else _SIGNS + _STREAM_SIGNS
    kind = next((kind for kind, sign in signs if re.search(sign, dump)), None)
    if status == 429 and kind not in ("credit", "too_long"):
        kind = "rate_limit"
    if kind is None and status == 403 and re.search(_NOT_IN_PLAN, dump):
        kind = "credit"  # the key is good
    if kind is None:
        kind = "server" if status is None or status >= 500 else _BY_STATUS.get(status, "request")
    cause = _message(body) or f"HTTP {status}: {json.dumps(body)}"
    if kind == "rate_limit" and (spent := _spent_quota(dump)):
        kind, cause = "quota", f"{spent}: {cause}"
    limited = kind in ("rate_limit", "quota", "credit")
    return ProviderError(kind, cause, _wait_in(dump), _limit(kind, dump) if limited else None)


def _spent_quota(dump: str) -> str | None:
    """A day's allowance that refills within seconds, as Groq's can, is still worth waiting for."""
    passes = re.search(_MINUTE, dump) or re.search(r"try again in [\d.]+m?s", dump)
    other = "The quota is spent" if re.search(_LONG_PERIOD, dump) and not passes else None
    return next((said for sign, said in _SPENT.items() if re.search(sign, dump)), other)


def _limit(kind: ErrorKind, dump: str) -> Limit:
    """Credit is the account's, and any other limit one model's, unless the provider says so."""
    usual: Scope = "account" if kind == "credit" else "model"
    scope = next((scope for scope, sign in _SCOPES if re.search(sign, dump)), usual)
    rate = next((found[1] for sign in _RATES if (found := re.search(sign, dump))), "0")
    return Limit(scope, bool(re.search(_MINUTE, dump)), int(rate.replace(",", "")) or None)


def _wait_in(dump: str) -> float | None:
    """Gemini, among others, sends no header."""
    waits = re.findall(_WAIT, dump)
    return float(waits[-1][0]) / (1000 if waits[-1][1] == "ms" else 1) if waits else None


def _message(body: Any) -> str:
    if isinstance(body, list):
        return " ".join(filter(None, map(_message, body)))
    if not isinstance(body, dict):
        return str(body or "")
    found = (_message(body.get(name)) for name in ("error", "message", "detail", "msg"))
    said = next(filter(None, found), "")
    upstream = body["metadata"].get("raw") if isinstance(body.get("metadata"), dict) else None
    return ": ".join(filter(None, [_field(body, said), said, _message(upstream)]))


def _field(body: dict[str, Any], said: str) -> str:
    """The setting at fault, where a server names it only beside its message."""
    path = body.get("loc")
    name = path[-1] if isinstance(path, list) and path else body.get("param")
    return name if said and isinstance(name, str) and name not in said else ""


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", value := headers.get(name, "").strip()):
            return float(value) / per_second
    date = parsedate_tz(value)
    return max(0.0, mktime_tz(date) - time.time()) if date else None
