"""Frankfurter, Wikipedia and DuckDuckGo. Each is asked one request at a time, as they wish."""

import json
import re
import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import requests

from consensus.grounding.arithmetic import NUMBER, Equation, equations, rounds_to, under_either_mark
from consensus.reading.finding import Finding, Passage

ADDRESSES = {
    "Frankfurter": "https://api.frankfurter.dev/v2/rate",
    "Wikipedia": "https://en.wikipedia.org/w/api.php",
    "DuckDuckGo": "https://api.duckduckgo.com/",
}
TIMEOUT_S = 5.0
_AGENT = "consensus-tree/0.1 ({}) python-requests"
_ANONYMOUS = "a self-hosted fact checker"
_LONGEST_QUERY = 300  # Wikipedia's limit
_LONGEST_PASSAGE = 2500
_LARGEST_REPLY = 2_000_000
_RATE_DRIFT = 0.02  # a day's reference rate is not the one that a bank quotes
_CURRENCIES = {"€": "EUR", "euro": "EUR", "£": "GBP", "us dollar": "USD", "yen": "JPY"}
_MONEY = re.compile(rf"([€£]?)({NUMBER})(?: ?([A-Z]{{3}}|(?i:euro|us dollar|yen))s?)?")
Get = Callable[..., Any]


class _DeclinedError(Exception):
    """An error that comes under HTTP 200."""


class Sources:
    """One round of look-ups. A source that has failed is not waited for again."""

    def __init__(self, contact: str | None) -> None:
        self._get = partial(_get, _AGENT.format(contact or _ANONYMOUS))
        self._contact = contact
        self._failures: dict[str, str] = {}

    def look_up(self, claim: str) -> tuple[Finding, list[Passage]]:
        """What is known so far, and the passages for a model to weigh."""
        if rated := self._ask("Frankfurter", _exchange, claim):
            return rated, []
        is_money = any(map(_amounts, equations(claim)))
        asked = ["Wikipedia", "DuckDuckGo"]
        if is_money:
            asked.insert(0, "Frankfurter")
        words = " ".join(re.findall(r"[^\W_]+(?:[.,']\w+)*", claim.lower()))[:_LONGEST_QUERY]
        passages = [
            *(self._ask("Wikipedia", _wikipedia, words) or ()),
            *(self._ask("DuckDuckGo", _duckduckgo, words) or ()),
        ]
        if failures := [self._failures[name] for name in asked if name in self._failures]:
            return Finding(claim=claim, verdict="unchecked", note=" ".join(failures)), passages
        note = "No source was found, so it may still be true."
        return Finding(claim=claim, verdict="unsupported", note=note), passages

    def _ask[Found](
        self, name: str, source: Callable[[Get, str], Found], text: str
    ) -> Found | None:
        if name in self._failures or not text:
            return None
        try:
            return source(self._get, text)
        except requests.Timeout:
            why = f"it did not answer in {TIMEOUT_S:g} s"
        except requests.HTTPError as error:
            why = f"it answered HTTP {error.response.status_code}"
            if name == "Wikipedia" and error.response.status_code == 429 and not self._contact:
                why += ". It allows more once CONSENSUS_CONTACT holds your email or web address"
        except _DeclinedError as error:
            why = f"it answered {error}"
        except requests.ConnectionError:
            why = "it could not be reached"
        except requests.RequestException, ValueError, LookupError, TypeError, AttributeError:
            why = "its reply could not be read"
        self._failures[name] = f"The look-up at {name} failed: {why}."
        return None


def _get(agent: str, url: str, **params: Any) -> Any:
    deadline, body = time.monotonic() + TIMEOUT_S, b""
    with requests.get(
        url, params, headers={"User-Agent": agent}, timeout=TIMEOUT_S, stream=True
    ) as response:
        response.raise_for_status()
        for chunk in response.iter_content(None):
            if len(body := body + chunk) > _LARGEST_REPLY or time.monotonic() > deadline:
                raise requests.Timeout
    return json.loads(body)


def _amounts(sides: Equation) -> list[tuple[str, str]]:
    """The two sums of money that are equated, each as its number and currency code."""
    found = [_MONEY.fullmatch(side) for side in sides[:2]]
    named = [
        (money[2], money[1] or money[3]) for money in found if money and (money[1] or money[3])
    ]
    codes = [(number, _CURRENCIES.get(name.lower(), name)) for number, name in named]
    return codes if len(codes) == 2 and codes[0][1] != codes[1][1] else []


def _exchange(get: Get, claim: str) -> Finding | None:
    return under_either_mark(claim, partial(_exchanged, cache(get), claim))


def _exchanged(get: Get, claim: str, sides: Equation) -> Finding | None:
    if not (amounts := _amounts(sides)):
        return None
    (amount, base), (stated, quote) = amounts
    url = f"{ADDRESSES['Frankfurter']}/{base}/{quote}"
    try:
        rate = get(url)
    except requests.HTTPError as error:
        if error.response.status_code in (404, 422):
            return None  # it knows no such currency
        raise
    value = float(amount) * rate["rate"]
    near = abs(value - float(stated)) <= abs(value) * _RATE_DRIFT
    return Finding(
        claim=claim,
        verdict="supported"
        if near or rounds_to(value, stated, roughly=sides.roughly)
        else "contradicted",
        source="Frankfurter",
        passage=f"{amount} {base} = {value:,.2f} {quote} on {rate['date']}",
        url=url,
    )


def _wikipedia(get: Get, words: str) -> list[Passage]:
    reply = get(
        ADDRESSES["Wikipedia"],
        action="query",
        format="json",
        formatversion=2,
        generator="search",
        gsrsearch=words,
        gsrlimit=3,
        prop="extracts|info",
        inprop="url",
        exintro=1,  # without it, only the first page gets an extract
        explaintext=1,
    )
    if "error" in reply:
        raise _DeclinedError(reply["error"]["code"])
    pages = sorted(reply.get("query", {}).get("pages", ()), key=lambda page: page["index"])
    found = ((f"Wikipedia: {p['title']}", p.get("extract"), p["fullurl"]) for p in pages)
    return list(_passages(found))


def _duckduckgo(get: Get, words: str) -> list[Passage]:
    """Instant Answers, which are empty for most sentences. The words hold no `!bang`."""
    reply = get(
        ADDRESSES["DuckDuckGo"], q=words, format="json", no_html=1, skip_disambig=1, t="consensus"
    )
    source = f"{reply.get('AbstractSource')}, through DuckDuckGo"
    return list(_passages(iter([(source, reply.get("AbstractText"), reply.get("AbstractURL"))])))


def _passages(found: Iterator[tuple[str, Any, Any]]) -> Iterator[Passage]:
    for source, text, url in found:
        if text and url:
            yield Passage(source=source, text=text[:_LONGEST_PASSAGE], url=url)
