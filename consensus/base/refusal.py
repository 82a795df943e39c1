"""The error that users are meant to read, and the stated limits."""

from collections.abc import Iterator
from contextlib import contextmanager

MOST_CHARACTERS = 1_000_000
MOST_FILE_BYTES = 25_000_000
MOST_DOCUMENTS = 5000
MOST_PICTURES = 50
MOST_PICTURE_DATA = 18_000_000  # of all of them, in Base64. Gemini takes 20 MB in a request
MOST_SEATS = 64
MOST_OPTIONS = 20
MOST_ROUNDS = 3
MOST_ROWS = 100_000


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
        faults = []
        for fault in error.errors()[:3]:
            where = ".".join(map(str, fault["loc"]))
            unknown = fault["type"] == "extra_forbidden"
            why = "no such field" if unknown else fault["msg"].removeprefix("Value error, ")
            faults.append(f"{where}: {why}" if where else why)
        raise Refusal(f"{what} is not valid. {'; '.join(faults)}.") from None
