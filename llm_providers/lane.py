"""The calls that share a limit, such as one model's or one account's, and what is known of it."""

import math
import time
from collections import deque
from contextlib import suppress

from llm_providers.errors import ProviderError

MINUTE_S = 60.5  # a little over, as the provider's clock starts when a call arrives
_CAUTION_S = 30.0
_FIRST_WORD_S = 2.0
# A person may have added credit since. A batch learns of that when it is resumed.
_PERSONS_MEMORY_S, _MEMORY_S = 60.0, 900.0
_NEVER = -math.inf


class Lane:
    """Its gate's lock guards it."""

    def __init__(self, width: float = math.inf, known_rate: int | None = None) -> None:
        self.known_rate = known_rate
        self.inside = 0
        self.heard_at = self.served_at = _NEVER
        self._width = self._narrowed = width
        self._sent: deque[float] = deque()
        self._stated_rate: int | None = None
        self._spent: ProviderError | None = None
        self._busy_since = self._narrowed_at = self._stated_at = self._spent_at = _NEVER

    @property
    def per_minute(self) -> int | None:
        return self._stated_rate if _since(self._stated_at) < _MEMORY_S else self.known_rate

    def has_room(self) -> bool:
        return self.inside < self._at_once() and not self.opens_in_s()

    def opens_in_s(self) -> float:
        rate = self.per_minute
        if not rate or len(self._sent) < rate:
            return 0.0
        return max(0.0, MINUTE_S - _since(self._sent[-rate]))

    def awaits_first_word(self) -> bool:
        """A call has just gone out, and the provider has not been heard from lately."""
        unheard = _since(self.heard_at) > MINUTE_S
        return unheard and self.inside > 0 and _since(self._busy_since) < _FIRST_WORD_S

    def require_unspent(self, *, background: bool) -> None:
        memory_s = _MEMORY_S if background else _PERSONS_MEMORY_S
        if self._spent and _since(self._spent_at) < memory_s:
            raise ProviderError(self._spent.kind, self._spent.cause)

    def enter(self, now: float) -> None:
        if not self.inside:
            self._busy_since = now
        self.inside += 1
        self._sent.append(now)
        while self._sent[0] < now - MINUTE_S:
            self._sent.popleft()

    def leave(self) -> None:
        self.inside -= 1

    def note(self, sent_at: float, error: ProviderError | None) -> None:
        """How a call ended, whichever lane's limit it may have met."""
        self.heard_at = time.monotonic()
        if error is None:
            self.served_at = self.heard_at
            if sent_at > self._spent_at:
                self._spent = None
        elif error.limit:
            with suppress(ValueError):
                self._sent.remove(sent_at)  # turned away, it took nothing of the provider's rate

    def learn(self, error: ProviderError) -> None:
        now = time.monotonic()
        if not error.passing or (error.retry_after or 0) > _MEMORY_S:
            self._spent, self._spent_at = ProviderError(error.kind, error.cause), now
            return
        self._narrowed, self._narrowed_at = max(1, min(self.inside, self._at_once())), now
        if error.limit and error.limit.per_minute:
            self._stated_rate, self._stated_at = error.limit.per_minute, now

    def forget(self) -> None:
        self._spent_at = self._stated_at = self.heard_at = _NEVER

    def _at_once(self) -> float:
        return self._narrowed if _since(self._narrowed_at) < _CAUTION_S else self._width


def _since(moment: float) -> float:
    return time.monotonic() - moment
