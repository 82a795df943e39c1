"""Reads a file that the user names, up to the limit."""

from pathlib import Path

from consensus.base.refusal import MOST_FILE_BYTES, Refusal, check_file_size


def read_file(file: Path) -> bytes:
    try:
        with file.open("rb") as stream:
            data = stream.read(MOST_FILE_BYTES + 1)
    except OSError as error:
        raise Refusal(f"{file.name} can't be read: {error.strerror}.") from None
    check_file_size(file.name, data)
    return data
