"""Saves a file whole or not at all, so that a full disk destroys nothing."""

import os
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

from consensus.base.refusal import Refusal


def save(
    file: Path, parts: Iterable[str | bytes], *, private: bool = False, advice: str = ""
) -> None:
    """A `private` file is readable by its owner alone. Any other keeps its permissions."""
    try:
        if file.exists() and not (file.is_file() and os.access(file, os.W_OK)):
            _write(file, parts)  # a pipe can't be replaced, and a read-only file must not be
            return
        file.parent.mkdir(mode=0o700 if private else 0o777, parents=True, exist_ok=True)
        target = file.resolve()  # a link stays a link
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".") as folder:
            _write(draft := Path(folder, "draft"), parts)
            if private:
                draft.chmod(0o600)
            elif target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise Refusal(f"{file} can't be written: {error.strerror}. {advice}".strip(), 503) from None


def _write(file: Path, parts: Iterable[str | bytes]) -> None:
    with file.open("wb") as stream:
        stream.writelines(p if isinstance(p, bytes) else p.encode(errors="replace") for p in parts)
