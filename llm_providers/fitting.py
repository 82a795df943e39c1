"""Fits a request to what its model takes, and learns more of that from each refusal."""

import re
from dataclasses import replace
from typing import Any

from llm_providers.contract import Endpoint, Request
from llm_providers.errors import ProviderError
from llm_providers.messages import Words
from llm_providers.tokens import tokens_in
from llm_providers.traits import Traits, traits_of

_LEAST_OUTPUT = 512  # and above any HTTP status that a message may quote as a number
_PROMPT_MARGIN, _FRAMING_TOKENS = 1.25, 100
_LIMIT = r"max[_ ]?(completion|output|new)?[_ ]?tokens|maximum (output|completion)"
_THE_PROMPT = r"prompt|context (length|limit|size)|input (length|token)"
_TOO_LOW = r"at least \d|minimum|must be greater"
_TOTAL = r"(?:limit(?= \d+, requested)|context length (?:is|of)|\+ \d+ >) (\d{3,9})\b"
_FIGURE = r"(?<![\w.-])(\d{1,3}(?:,\d{3})+|\d{1,9})(?![\w-])( \(exclusive)?"
_SIGNS = {
    "takes_temperature": r"temperature",
    "takes_stream_options": r"stream_options|include_usage",
    "efforts": r"effort|thinking.?level|output_config|\breasoning\b",
    "takes_thinking": r"thinking(?!.?level|_config.thinking.?level)|thoughts",
    "takes_search_tool": r"\btools?\b|web_search|google_search|search grounding",
    "takes_cache": r"cache",
    "takes_system": r"(system|developer)\W{1,3}(role|message|prompt|instruction)|role.{0,40}system",
}

# By temperature too, since a model that refuses one may take another.
_learned: dict[tuple[Endpoint, str, float | None], dict[str, Any]] = {}


def fit(endpoint: Endpoint, wanted: Request, usual_tokens: int) -> Request:
    """The request as it is to be sent."""
    route, learned = endpoint.route, _learned.get((endpoint, wanted.model, wanted.temperature), {})
    listed = traits_of(route, wanted.model)
    traits = replace(listed, **learned) if learned else listed
    default = max(route.max_tokens or 0, traits.times_usual * usual_tokens)
    fitted = replace(
        wanted,
        traits=traits,
        max_tokens=_limit(wanted, wanted.max_tokens or default, traits),
        temperature=wanted.temperature if traits.takes_temperature else None,
        effort=wanted.effort if wanted.effort in traits.efforts else None,
        flex=wanted.flex and bool(traits.flex_price) and not endpoint.is_free(wanted.model),
        search=wanted.search and route.search_tool is not None and traits.can_search,
    )
    if wanted.system and not traits.takes_system:
        first, *rest = wanted.messages
        first = replace(first, parts=(Words(wanted.system), *first.parts))
        return replace(fitted, system=None, messages=(first, *rest))
    return fitted


def learn(endpoint: Endpoint, wanted: Request, sent: Request, error: ProviderError) -> bool:
    """True if the error blames a setting that was sent, and that `fit` will now mend."""
    if error.kind not in ("request", "too_long", "model"):  # a gateway says 404 to a tool
        return False
    said = re.sub(rf"\b{re.escape(sent.model.lower())}\b", "", error.cause.lower())
    lesson = _of_the_limit(sent, said)
    if not lesson and error.kind != "too_long":
        lesson = _of_another_setting(endpoint, sent, said)
    key = endpoint, wanted.model, wanted.temperature
    if lesson:
        _learned.setdefault(key, {}).update(lesson)
    elif error.kind == "request":  # what was left out did not help, so it may have been misread
        _learned.pop(key, None)
    return bool(lesson)


def forget() -> None:
    _learned.clear()


def differences(wanted: Request, sent: Request) -> list[str]:
    """What the user chose and did not get, in sentences."""
    found = []
    if wanted.temperature is not None and sent.temperature is None:
        found.append(
            f"This model takes no temperature of {wanted.temperature:g}, so it used its own."
        )
    if wanted.effort not in (None, "low") and not sent.effort:
        found.append(f"This model has no {wanted.effort} effort, so it thought as it always does.")
    if wanted.search and not sent.search:
        found.append("This model can't search the web, so it answered without.")
    if not sent.traits.takes_limit:
        found.append("This model refused the output limit, so it answered without one.")
    elif sent.max_tokens and sent.max_tokens < (wanted.max_tokens or 0):
        found.append(f"Its output limit was {sent.max_tokens:,} tokens, the most that it allows.")
    return found


def _limit(request: Request, wanted: int | None, traits: Traits) -> int | None:
    if not traits.takes_limit:
        return None
    room = traits.most_total and _room(request, traits.most_total)
    return min(filter(None, [wanted, traits.most_output, room]), default=None)


def _room(request: Request, total: int) -> int | None:
    """For the reply. None if the prompt leaves too little, which is for the provider to say."""
    prompt = _PROMPT_MARGIN * tokens_in(request.text) + request.traits.tokens_of(request.pictures)
    room = total - round(prompt) - _FRAMING_TOKENS
    return room if room >= _LEAST_OUTPUT else None


def _of_the_limit(sent: Request, said: str) -> dict[str, Any]:
    if not sent.max_tokens:
        return {}
    if total := re.search(_TOTAL, said):  # a short context, or a free tier's tokens a minute
        room = _room(sent, int(total[1]))
        return {"most_total": int(total[1])} if room and room < sent.max_tokens else {}
    if not re.search(_LIMIT, said) or re.search(_THE_PROMPT, said):
        return {}
    figures = (int(n.replace(",", "")) - bool(below) for n, below in re.findall(_FIGURE, said))
    if caps := [figure for figure in figures if _LEAST_OUTPUT <= figure < sent.max_tokens]:
        return {"most_output": max(caps)}
    # Only where it is named: a server that ignored the other spelling would have no limit at all.
    other = "max_completion_tokens"
    if sent.traits.limit_name != other and other in said and "max_tokens" in said:
        return {"limit_name": other}
    return {} if sent.traits.needs_limit or re.search(_TOO_LOW, said) else {"takes_limit": False}


def _of_another_setting(endpoint: Endpoint, sent: Request, said: str) -> dict[str, Any]:
    was_sent = {
        "takes_temperature": sent.temperature is not None,
        "efforts": sent.effort is not None,
        "takes_stream_options": endpoint.route.wire == "chat",
        "takes_thinking": endpoint.route.wire == "gemini",
        "takes_search_tool": sent.search,
        "takes_cache": bool(sent.traits.cache_mark or sent.traits.cache_key),
        "takes_system": bool(sent.system),
    }
    return {
        trait: set(sent.traits.efforts) - {sent.effort} if trait == "efforts" else False
        for trait, sign in _SIGNS.items()
        if was_sent[trait] and getattr(sent.traits, trait) and re.search(sign, said)
    }
