"""Saves a file whole or not at all, so that a full disk destroys nothing."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

from consensus.refusal import Refusal


def save(file: Path, parts: Iterable[str], *, private: bool = False, advice: str = "") -> None:
    """A `private` file is readable by its owner alone."""
    if file.exists() and not file.is_file():
        raise Refusal(f"{file} is not a file. {advice or 'Choose another name.'}")
    try:
        file.parent.mkdir(mode=0o700 if private else 0o777, parents=True, exist_ok=True)
        target = file.resolve()  # a link stays a link
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".") as folder:
            (draft := Path(folder, "draft")).touch(mode=0o600 if private else 0o666)
            with draft.open("w", encoding="utf-8", errors="replace", newline="") as stream:
                stream.writelines(parts)
            draft.replace(target)
    except OSError as error:
        raise Refusal(f"{file} can't be written: {error.strerror}. {advice}".strip(), 503) from None
