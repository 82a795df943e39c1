"""When hundreds of streams fill the processor, each is read less often, and more at a time.

Waking a thread costs several times what a chunk does. While there is time to spare, nothing waits.
"""

import time
from collections.abc import Callable
from contextlib import suppress

_CROWD = 80  # open calls, which is more than any one run has
_BUSY = 0.8  # of one core
_LOOK_EVERY_S, _STEP_S = 0.1, 0.15
_LONGEST_PAUSE_S, _PAUSE_A_CALL_S = 1.5, 0.001
_FULL_READ = 16_384  # after this much, more is likely to be waiting

lines: set[object] = set()
_looked_at = _cpu_s = _pause_s = 0.0


def pause_s() -> float:
    global _looked_at, _cpu_s, _pause_s
    if len(lines) <= _CROWD:
        return 0
    if (since_s := (now := time.monotonic()) - _looked_at) > _LOOK_EVERY_S:
        _looked_at, before, _cpu_s = now, _cpu_s, time.process_time()
        steps = since_s / _LOOK_EVERY_S * (1 if _cpu_s - before > _BUSY * since_s else -1)
        _pause_s = min(
            _LONGEST_PAUSE_S, _PAUSE_A_CALL_S * len(lines), max(0, _pause_s + steps * _STEP_S)
        )
    return _pause_s


def paced(read: Callable[..., bytes], *, in_records: bool) -> Callable[..., bytes]:
    """Under TLS, a read gives one record, however many have come."""
    last = 0.0

    def when_due(most: int, timeout: float | None = None) -> bytes:
        nonlocal last
        if (early_s := last + (pause := pause_s()) - time.monotonic()) > 0:
            time.sleep(early_s)
        data = read(most, timeout)
        with suppress(Exception):  # nothing more has come, or the next read will say what failed
            while pause and in_records and len(data) < _FULL_READ and (more := read(most, 0)):
                data += more
        last = time.monotonic() if len(data) < _FULL_READ else 0
        return data

    return when_due
