"""The error that users are meant to read, and the stated limits."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

MOST_CHARACTERS = 1_000_000
MOST_FILE_BYTES = 25_000_000
MOST_DOCUMENTS = 5000
MOST_PICTURES = 50
MOST_PICTURE_DATA = 18_000_000  # of all of them, in Base64. Gemini takes 20 MB in a request
MOST_SEATS = 64
MOST_OPTIONS = 20
MOST_ROUNDS = 3
MOST_ROWS = 100_000

_FIELDS = {
    "budget_usd": "the budget",
    "monthly_usd": "the budget for 30 days",
    "timeout_s": "the timeout",
    "idle_timeout_s": "the idle timeout",
    "max_tokens": "the output limit",
    "requests_per_minute": "the calls a minute",
    "base_url": "the address",
}
_COMPLAINTS = {
    r"^Value error, |, unable to .*| after validation": "",
    r"^Field required": "it is missing",
    r"^String should match pattern.*": "it holds a character that it may not",
    r"^(Input|String|List|Value) should": "it should",
    r"a valid dictionary.*": "a set of named fields",
    r"a valid integer(, got.*)?": "a whole number",
    r"a valid boolean": "true or false",
    r"a valid string": "text",
    r"a valid ": "a ",
    r"greater than or equal to": "at least",
    r"less than or equal to": "at most",
}


class Refusal(Exception):  # noqa: N818
    """Its message names the cause and the fix. `code` lets the page offer that fix."""

    def __init__(self, message: str, status: int = 400, code: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.status = status
        self.code = code


def check_file_size(name: str, data: bytes, most: int = MOST_FILE_BYTES) -> None:
    if len(data) > most:
        raise Refusal(f"{name} is larger than {most // 10**6} MB, which is the limit.", 413)


@contextmanager
def refusing_invalid(what: str) -> Iterator[None]:
    """Turns a schema's complaints into one Refusal. It never repeats a value: it may be a key."""
    from pydantic import ValidationError

    try:
        yield
    except ValidationError as error:
        faults = [_in_words(fault) for fault in error.errors()[:3]]
        raise Refusal(f"{what} is not valid: {'; '.join(faults)}.") from None


def not_json(name: str, error: Exception) -> Refusal:
    where = f" at line {line}" if (line := getattr(error, "lineno", None)) else ""
    return Refusal(f"{name} is not valid JSON{where}. Check its quotes, commas and brackets.")


def _in_words(fault: Mapping[str, Any]) -> str:
    parts: list[str] = []
    is_unknown = fault["type"] == "extra_forbidden"
    for step in fault["loc"]:
        if isinstance(step, int):
            parts[-1:] = [f"{parts[-1].removesuffix('s') if parts else 'item'} {step + 1}"]
        elif not re.search(r"[\[(]", step):  # which names a branch of the schema
            parts.append(step if is_unknown else _FIELDS.get(step, step))
    why = "no such field" if is_unknown else fault["msg"]
    for theirs, ours in _COMPLAINTS.items():
        why = re.sub(theirs, ours, why)
    where = ", ".join(parts)
    return (
        f"{where} {why[3:]}"
        if where and why.startswith("it ")
        else f"{where}: {why}".removeprefix(": ")
    )
