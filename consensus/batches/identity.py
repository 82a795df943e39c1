"""A batch's id is a digest of what is asked and of whom, so the same command finds it again.

Stored ids must never change. So the fields that the first ids were made from always count, and
any other field counts only where it departs from its default.
"""

import hashlib
import json
from typing import Any

from pydantic import BaseModel

from consensus.forms import CLAIM
from consensus.requests.schema import Ask, Council

_LIMITS = {"budget_usd", "timeout_s", "idle_timeout_s", "flex"}  # they may be changed in mid-batch
_SET_BY_SEATING = {"built_in"}
_OF_A_SEAT = {"model", "provider", "persona", "member", "title", "role"}
_OF_A_COUNCIL = {
    *("mode", "rounds", "research", "thrift", "pace", "style", "gate", "judge", "online_checks"),
    *("max_tokens", "temperature", "seats", "chair", "providers", "without"),
}
_OF_A_REQUEST = {
    *_OF_A_COUNCIL,
    *("weights", "question", "council", "documents", "follows", "fit_budget"),
}


def of_request(questions: object, ask: Ask) -> str:
    """The questions and what the user chose for them, whoever that seats today."""
    return _digest(questions, _choices(ask, _OF_A_REQUEST, _LIMITS))


def of_batch(request: str, seated: Council) -> str:
    """New ranks change no call, so the weights are left out. So is a vote's usual effort."""
    never = {*_LIMITS, "weights", *(["effort"] if seated.effort == "low" else [])}
    return _digest(request, _choices(seated, _OF_A_COUNCIL, never))


def _choices(council: Council, always: set[str], never: set[str]) -> dict[str, Any]:
    seats = [_fields(seat, _OF_A_SEAT, _SET_BY_SEATING) for seat in council.seats or ()]
    never = never | ({"form"} if council.form == CLAIM else set())  # as it is when left out
    return _fields(council, always, never) | {"seats": seats or None}


def _fields(model: BaseModel, always: set[str], never: set[str]) -> dict[str, Any]:
    departures = model.model_dump(mode="json", exclude=never, exclude_defaults=True)
    return departures | model.model_dump(mode="json", include=always)


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:12]
