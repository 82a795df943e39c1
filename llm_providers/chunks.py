"""Joins the HTTP chunks that arrive together, so that the SDKs' layers handle them once.

Providers send a chunk for every few tokens, and passing one up costs more than parsing its words.
The body is unchanged, and whatever is not plainly a run of chunks is left to the HTTP library.
"""

import re
from collections.abc import Callable
from typing import Any

_HEAD = re.compile(rb"HTTP/1\.1 200[^\r\n]*+(?:\r\n[^\r\n]++)*+\r\n\r\n")
_IS_CHUNKED = re.compile(rb"\ntransfer-encoding: *chunked\r", re.IGNORECASE)
_SIZE = re.compile(rb"([1-9a-fA-F][0-9a-fA-F]{0,7})\r\n")


class Joiner:
    """Stands between one connection's socket and its HTTP parser."""

    def __init__(self, read: Callable[..., bytes], write: Callable[..., None]) -> None:
        self._read, self._write = read, write
        self._awaits_a_head, self._unsent = False, b""
        self._next_at: int | None = None  # where a chunk begins in the bytes to come, if known

    def write(self, data: bytes, timeout: float | None = None) -> None:
        """A request's head waits for its body, which always follows, to leave in one packet."""
        is_a_head, self._awaits_a_head = not self._awaits_a_head, True
        if is_a_head and data.startswith(b"POST "):
            self._unsent = data
        else:
            data, self._unsent = self._unsent + data, b""
            self._write(data, timeout)

    def read(self, *arguments: Any, **options: Any) -> bytes:
        data = self._read(*arguments, **options)
        if self._awaits_a_head:
            head, self._awaits_a_head = _HEAD.match(data), False
            self._next_at = head.end() if head and _IS_CHUNKED.search(head[0]) else None
        return data if self._next_at is None else self._joined(data, self._next_at)

    def _joined(self, data: bytes, start: int) -> bytes:
        parts, whole_to, next_at = [], start, start
        while size := _SIZE.match(data, next_at):
            next_at = size.end() + int(size[1], 16) + 2
            if data[next_at - 2 : next_at] != b"\r\n":
                break
            parts.append(data[size.end() : next_at - 2])
            whole_to = next_at
        self._next_at = next_at - len(data) if next_at >= len(data) else None
        if len(parts) < 2:
            return data
        body = b"".join(parts)
        return b"%s%x\r\n%s\r\n%s" % (data[:start], len(body), body, data[whole_to:])
