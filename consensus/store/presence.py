"""Tells whether the process that owns a run is still alive."""

import contextlib
import secrets
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

from filelock import FileLock, Timeout

POLL_S = 0.1


class Presence:
    """A held file lock. The system frees it when the process dies, and not while it only sleeps."""

    def __init__(self, folder: Path) -> None:
        self.id = secrets.token_hex(8)
        self._folder = folder
        self._left = threading.Event()
        folder.mkdir(exist_ok=True)
        self._lock = FileLock(folder / self.id, thread_local=False)
        self._lock.acquire()

    def is_alive(self, owner: str) -> bool:
        try:
            with FileLock(self._folder / owner, timeout=0):
                pass
        except Timeout:
            return True
        self._forget(owner)
        return False

    @contextlib.contextmanager
    def listening(self, run_id: str) -> Iterator[Callable[[], object]]:
        """Gives a wait for news of a run in another process. SQLite has none, so it is a pause."""
        yield lambda: self._left.wait(POLL_S)

    def leave(self) -> None:
        self._left.set()
        self._lock.release()
        self._forget(self.id)

    def _forget(self, owner: str) -> None:
        with contextlib.suppress(OSError):
            (self._folder / owner).unlink()
