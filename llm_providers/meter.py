"""What one call may spend and has spent. Each attempt reserves its worst case, and then settles."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from llm_providers.budget import Budget, Need
from llm_providers.contract import Endpoint, Request, Usage
from llm_providers.errors import ProviderError
from llm_providers.prices import cost_of, search_usage
from llm_providers.tokens import encoded, tokens_in

_FRAMING_TOKENS = 300  # what a vendor wraps around the messages
_INPUT_MARGIN, _SEARCH_MARGIN = 2, 3  # reserved, over what is expected
_A_PICTURE = 4000  # the fewest tokens reserved for one, since vendors change their rules
_LARGEST_OUTPUT = 128_000  # reserved for a call that is sent with no limit
# An attempt that reports nothing is guessed high: it may have thought unseen, and written on.
_INPUT_LEAN, _TOKENS_PER_BYTE_SEEN, _UNSEEN_TOKENS_PER_S = 1.25, 0.5, 100


@dataclass
class Tab:
    """One attempt, as far as its cost goes."""

    limit: int | None  # the output limit that is sent with it
    lowered: bool = False  # the budget set that limit
    usage: Usage | None = None
    bytes_seen: int = 0
    opened_at: float = field(default_factory=time.monotonic)


class Meter:
    """Its call's own thread opens and closes tabs. Any thread may read the cost."""

    def __init__(
        self, budget: Budget, endpoint: Endpoint, request: Request, usual_tokens: int
    ) -> None:
        self._budget, self._endpoint, self._model = budget, endpoint, request.model
        self._usual_tokens = usual_tokens
        self._tab: Tab | None = None
        self._settled: list[float] = []
        self.estimated = False
        self.fit(request)

    def fit(self, request: Request) -> None:
        """Says what the next attempt will send. Any earlier one must have been settled."""
        endpoint, self._traits = self._endpoint, request.traits
        self._limit = request.max_tokens
        self._usual = min(self._usual_tokens, self._limit or self._usual_tokens)
        prompt = request.text
        words, seen = tokens_in(prompt), request.traits.tokens_of(request.pictures)
        self._input = words + seen
        self._searching = search_usage(endpoint.route) if request.search else Usage(0)
        most_input = min(len(encoded(prompt)), _INPUT_MARGIN * words) + _FRAMING_TOKENS
        most_input += max(_INPUT_MARGIN * seen, _A_PICTURE * len(request.pictures))
        self._reading_usd = self._worst(most_input, 0)
        with_a_token = self._worst(most_input, 1)
        self._token_usd = (with_a_token or 0) - (self._reading_usd or 0)
        self._need = self._needed()
        self._budget.expect(self._need)

    @property
    def cost_usd(self) -> float | None:
        """So far, with a guess for the attempt under way. None if unknown, or if nothing was."""
        costs, tab = list(self._settled), self._tab
        if tab and (guess := self._guess(tab)) is not None:
            costs.append(guess)
        return sum(costs) if costs else None

    def reserve(self, given_up: Callable[[], bool]) -> Tab:
        """Waits until the budget has room. The attempt must be sent with the tab's limit."""
        if self._reading_usd is None or not self._need.most:
            return Tab(self._limit)
        grant = self._budget.reserve(self._need, given_up)
        if grant is None:
            raise ProviderError("budget", "What is left of the budget would not cover this call")
        if grant >= self._need.most:
            return Tab(self._limit)
        return Tab(math.floor((grant - self._reading_usd) / self._token_usd), lowered=True)

    def open(self, tab: Tab) -> None:
        """A call that is known to be free always may. Others can't always be bounded."""
        if self._reading_usd != 0 and not self._budget.is_kept:
            raise ProviderError("budget", "The budget has no room for a call that may cost money")
        tab.opened_at, self._tab = time.monotonic(), tab

    def extend(self, tab: Tab) -> None:
        """For a further request in the same attempt, which reads again all that came before."""
        so_far = tab.usage or Usage()
        read = max(so_far.input_tokens or 0, self._input) + (so_far.output_tokens or 0)
        if (more := self._worst(read, 0)) and not self._budget.extend(self._need, more):
            raise ProviderError("budget", "What is left of the budget would not cover the rest")

    def settle(self, *, billed: bool, whole: bool = False) -> None:
        """`whole` if the reply came to its end, so that what it reported is final."""
        tab, cost = self._tab, None
        if tab and billed:
            cost = self._price(tab.usage) if tab.usage and whole else None
            if cost is None:
                cost = self._guess(tab)
                self.estimated |= bool(cost)
        self._tab = None
        if cost is not None:
            self._settled.append(cost)
        self._budget.settle(self._need, cost or 0)

    def _needed(self) -> Need:
        reading = self._reading_usd or 0
        limit = self._limit or self._traits.most_output or _LARGEST_OUTPUT
        least, enough, most = (
            reading + self._token_usd * min(tokens, limit)
            for tokens in (self._usual / 2 + 1, 2 * self._usual, limit)
        )
        if not self._traits.takes_limit:  # nothing could hold it to less
            return Need(most, most, most)
        # Having paid to read a long prompt, it should not be cut short to save a little more.
        return Need(least, min(most, max(enough, 1.25 * reading)), most)

    def _worst(self, input_tokens: int, output_tokens: int) -> float | None:
        """Writing to a vendor's cache costs more than plain input, and some do it unasked."""
        read = input_tokens + _SEARCH_MARGIN * (self._searching.input_tokens or 0)
        searches = _SEARCH_MARGIN * self._searching.searches
        usages = (Usage(read, output_tokens, 0, searches, cache_write_tokens=n) for n in (0, read))
        costs = map(self._price, usages)
        return max((cost for cost in costs if cost is not None), default=None)

    def _guess(self, tab: Tab) -> float | None:
        reported = tab.usage or Usage()
        read = reported.input_tokens or round(_INPUT_LEAN * self._input) + 1
        if not reported.searches:
            read += self._searching.input_tokens or 0
        searches = reported.searches or self._searching.searches
        counts = replace(reported, input_tokens=read, output_tokens=0, searches=searches)
        reading = self._price(counts)
        if reading is not None and reported.cost_usd is not None:
            return reading  # the provider's own figure
        if (reading := reading or self._reading_usd) is None:
            return None
        unseen = max(self._usual, _UNSEEN_TOKENS_PER_S * (time.monotonic() - tab.opened_at))
        written = min(tab.limit or math.inf, _TOKENS_PER_BYTE_SEEN * tab.bytes_seen + unseen)
        return reading + self._token_usd * written

    def _price(self, usage: Usage) -> float | None:
        """None for counts that make no sense, as for a model with no price."""
        try:
            cost = cost_of(self._endpoint, self._model, usage)
            return cost if cost is None or 0 <= cost < math.inf else None
        except Exception:  # the reply is paid for, and is worth more than its exact price
            return None
