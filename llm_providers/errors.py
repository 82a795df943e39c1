"""Turns any vendor's failure into one of a few kinds, with its own words and what to do."""

import json
import re
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz
from typing import Any, Literal

ErrorKind = Literal[
    "auth", "credit", "model", "request", "too_long", "rate_limit", "server", "connection",
    "timeout", "truncated", "refused", "empty", "unreadable", "offline", "budget",
]  # fmt: skip

ADVICE: dict[ErrorKind, str] = {
    "auth": "Check the key in Settings, or run `consensus doctor`.",
    "credit": "Add credit to the account, or switch this provider off.",
    "model": "Pick a current model in Settings, or run `consensus doctor`.",
    "request": "Change the setting that it names, or pick another model.",
    "too_long": "Shorten the question or documents, or pick a model with a longer context.",
    "rate_limit": "Wait and retry this seat, or lower the route's limits in Settings.",
    "server": "The fault is the provider's; retry this seat later.",
    "connection": "Check the network and the route's address, then retry this seat.",
    "timeout": "Retry this seat, or raise timeout_s or idle_timeout_s.",
    "truncated": "Raise the output limit (max_tokens), or pick a model that thinks less.",
    "refused": "Reword the question, or pick another model.",
    "empty": "Retry this seat, or pick another model.",
    "unreadable": "Retry this seat, or pick a stronger model.",
    "offline": "Use a local model, or turn offline mode off.",
    "budget": "Resume with a higher budget_usd.",
}


class ProviderError(Exception):
    def __init__(self, kind: ErrorKind, cause: str, retry_after: float | None = None) -> None:
        super().__init__(cause)
        self.kind = kind
        self.cause = cause
        self.retry_after = retry_after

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
        return ProviderError(self.kind, shown, self.retry_after)


# Status codes mislead (a bad key is 400 at Gemini and xAI, no credit is 429 at OpenAI and 400 at
# Anthropic), so the body's words come first. Gemini's ordinary 429 also mentions "billing".
_SIGNS: list[tuple[ErrorKind, str]] = [
    ("auth", r"api_key_invalid|invalid_api_key|authentication_error|api key (not valid|expired)"
             r"|(incorrect|invalid) api key"),
    ("rate_limit", r"in_flight_budget_exhausted"),  # OpenRouter's 402 for calls at once
    ("credit", r"insufficient[_ ](quota|balance|credit|funds)|credit balance|billing_error"
               r"|exceeded_current_quota|(all available|any|more) credits|spending limit"
               r"|specified (workspace )?api usage limits|spend_limit_reached"
               r"|(budget|key) limit exceeded"),
    ("too_long", r"context[_ ](length|window|size)|prompt is too long|maximum prompt length"
                 r"|input token count.{0,40}exceeds|too many tokens(?! per)|too large for model"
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
    dump = json.dumps(body).lower()
    if status is None and (code := re.search(r'"(?:status_)?code": "?([45]\d\d)\b', dump)):
        status = int(code[1])
    signs = _SIGNS if status else _SIGNS + _STREAM_SIGNS
    kind = next((kind for kind, sign in signs if re.search(sign, dump)), None)
    if status == 429 and kind not in ("credit", "too_long"):
        kind = "rate_limit"
    if kind is None:
        kind = "server" if status is None or status >= 500 else _BY_STATUS.get(status, "request")
    delay = re.search(r'"retrydelay": "(\d+(?:\.\d+)?)s"', dump)  # Gemini sends no header
    cause = _message(body) or f"HTTP {status}: {json.dumps(body)}"
    return ProviderError(kind, cause, float(delay[1]) if delay else None)


def _message(body: Any) -> str:
    if isinstance(body, list):
        return " ".join(filter(None, map(_message, body)))
    if not isinstance(body, dict):
        return str(body or "")
    found = (_message(body.get(name)) for name in ("error", "message", "detail", "msg"))
    upstream = body["metadata"].get("raw") if isinstance(body.get("metadata"), dict) else None
    return ": ".join(filter(None, [next(filter(None, found), ""), _message(upstream)]))


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", value := headers.get(name, "").strip()):
            return float(value) / per_second
    date = parsedate_tz(value)
    return max(0.0, mktime_tz(date) - time.time()) if date else None
