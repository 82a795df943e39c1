"""Reading standard input, which may be a slow program or a pipe that nobody will write to."""

import os
import stat
import sys
import threading
import time
from queue import Empty, SimpleQueue

import click

from consensus.base.refusal import MOST_FILE_BYTES, Refusal, check_file_size

NAME = "standard input"
# Seconds of silence. CI runners and other programs leave a pipe open with no thought of using it,
# and only time tells that from a slow start.
_UNTIL_A_WORD = 1
_UNTIL_UNUSED = 10
_UNTIL_STALLED = 30
_UNTIL_GIVEN_UP = 600


def is_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def read_expected() -> bytes:
    """For when the user has said that something is coming."""
    pipe = _Pipe("Waiting for standard input…")
    if not pipe.ends(first=_UNTIL_GIVEN_UP, later=_UNTIL_GIVEN_UP):
        raise Refusal(f"Standard input was silent for {_UNTIL_GIVEN_UP // 60} minutes.")
    return bytes(pipe.data)


def read_offered() -> bytes | None:
    """What is piped or redirected in, if anything is. It is never a part of it."""
    if is_terminal():
        return None
    pipe = _Pipe("Waiting for standard input… (--no-stdin goes on without it.)")
    if pipe.ends(first=_UNTIL_UNUSED, later=_UNTIL_STALLED):
        return bytes(pipe.data) if pipe.data or _is_pipe_or_file() else None
    if pipe.data:
        raise Refusal(
            f"Standard input began, but was then silent for {_UNTIL_STALLED} seconds, so nothing "
            "was asked. Use --file - to wait for its end, or --no-stdin to leave it out."
        )
    click.echo(
        f"Nothing came on standard input in {_UNTIL_UNUSED} seconds, so it is left out. "
        "Use --file - to wait for it.",
        err=True,
    )
    click.get_current_context().call_on_close(pipe.report_late)
    return None


def _is_pipe_or_file() -> bool:
    """As opposed to /dev/null or a closed input, of which nobody expects anything."""
    try:
        return not stat.S_ISCHR(os.fstat(sys.stdin.fileno()).st_mode)
    except AttributeError, OSError:
        return False


class _Pipe:
    """Read on a thread, since Windows can't wait on a pipe with a time limit."""

    def __init__(self, waiting: str) -> None:
        self.data = bytearray()
        self._waiting = waiting
        self._chunks: SimpleQueue[bytes] = SimpleQueue()
        threading.Thread(target=self._read, daemon=True).start()

    def ends(self, *, first: float, later: float) -> bool:
        """Gathers the data, and allows so many seconds for its first piece and each later one."""
        try:
            while chunk := self._next(later if self.data else first):
                self.data += chunk
                if len(self.data) > MOST_FILE_BYTES:
                    check_file_size("Standard input", bytes(self.data))
        except Empty:
            return False
        return True

    def report_late(self) -> None:
        if not self._chunks.empty() and self._chunks.get():
            click.echo("Standard input came too late: no seat saw it. Use --file -.", err=True)

    def _next(self, seconds: float) -> bytes:
        try:
            return self._chunks.get(timeout=_UNTIL_A_WORD)
        except Empty:
            if self._waiting:
                click.echo(self._waiting, err=True)
            self._waiting = ""
        return self._chunks.get(timeout=seconds - _UNTIL_A_WORD)

    def _read(self) -> None:
        size = 0
        try:
            # A thread that waits on the buffered stream holds a lock that Python needs to exit.
            stream = getattr(sys.stdin.buffer, "raw", sys.stdin.buffer)
            while size <= MOST_FILE_BYTES and (chunk := stream.read(65_536)) != b"":
                if chunk is None:  # the caller made the pipe non-blocking
                    time.sleep(0.02)
                else:
                    size += len(chunk)
                    self._chunks.put(chunk)
        except AttributeError, OSError:
            if size:
                return  # a part must not pass for the whole
        self._chunks.put(b"")  # also if it is closed, or write-only as `nohup` leaves it
