"""What one attempt at a call has brought, and whether that is a whole reply."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, field

from llm_providers.contract import Citation, Finish, Piece, Text, Thinking, Usage
from llm_providers.errors import ProviderError
from llm_providers.meter import Tab
from llm_providers.think_tags import split_thinking
from llm_providers.tokens import encoded

LONGEST_REPLY = 1_000_000


@dataclass
class Attempt:
    tab: Tab = field(default_factory=lambda: Tab(None))
    text: list[str] = field(default_factory=list)
    thinking: list[str] = field(default_factory=list)
    size: int = 0
    cited: dict[str, Citation] = field(default_factory=dict)
    found: dict[str, Citation] = field(default_factory=dict)  # by a search, cited or not
    finish: Finish | None = None
    finished_at: float = 0.0

    def take(self, piece: Piece) -> None:
        match piece:
            case Text() | Thinking():
                (self.text if isinstance(piece, Text) else self.thinking).append(text := piece.text)
                self.size += len(text)
                self.tab.bytes_seen += len(text if text.isascii() else encoded(text))
            case Citation():
                (self.cited if piece.cited else self.found).setdefault(piece.url, piece)
            case Usage():
                self.tab.usage = piece
            case Finish() if not self.finish or self.finish.reason == "stop":
                self.finished_at, self.finish = time.monotonic(), piece
        if self.size > LONGEST_REPLY:
            raise ProviderError("truncated", f"The reply passed {LONGEST_REPLY:,} characters")

    def fault(self) -> ProviderError | None:
        """A reply counts only if it finished properly and said something."""
        if self.finish is None:
            return ProviderError("connection", "The stream ended before the reply finished")
        if self.finish.reason == "refused":
            reason = self.finish.detail or "no reason given"
            return ProviderError("refused", f"The model refused: {reason}")
        answered = bool(split_thinking("".join(self.text))[0].strip())
        if self.finish.reason == "stop":
            return None if answered else ProviderError("empty", "The model gave an empty answer")
        if self.tab.lowered:
            room = f"The budget left room for {self.tab.limit:,} tokens"
            return ProviderError("budget", f"{room}, and the reply was longer")
        if answered:
            return ProviderError("truncated", "The reply was cut off at the output limit")
        return ProviderError("truncated", "The output limit was spent on thinking, with no answer")


def whole(parts: Iterable[str]) -> str:
    """Joins deltas, which may have been cut between the halves of a surrogate pair."""
    return "".join(parts).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
