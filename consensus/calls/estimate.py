"""What a run should cost and take, and whether its prompts will fit, before anything is paid."""

from collections.abc import Sequence
from dataclasses import dataclass

from consensus.base.text import counted, dollars
from consensus.calls.availability import obstacle, would_search
from consensus.config.settings import Settings
from consensus.runs.brief import Earlier, Estimate, Seated, Sitting
from llm_providers.contract import Usage
from llm_providers.messages import Picture
from llm_providers.prices import context_tokens, cost_of, search_usage
from llm_providers.tokens import tokens_in
from llm_providers.traits import traits_named

# Assumptions, not measurements of any one model. docs/cost.md lists them.
SEARCH_S = 12
HOSTED_WAIT_S, HOSTED_TOKENS_PER_S = 4, 80
LOCAL_READ_PER_S, LOCAL_TOKENS_PER_S, LOCAL_BREVITY = 40, 10, 6
ROOM_TO_ANSWER = 1000
MORE_THINKING = {"low": 0, "default": 0, "medium": 1000, "high": 3000}


@dataclass(frozen=True)
class Planned:
    """A stage as a mode expects it to go. Output includes an allowance for thinking."""

    seats: Sequence[Seated]
    input_tokens: int
    output_tokens: int
    may_search: bool = False
    stage: str = "answer"
    round: int | None = None  # where a stage is held more than once
    pictures: Sequence[Picture] = ()
    thread: Sequence[Earlier] = ()  # where each seat gets its own earlier replies

    def reads(self, seat: Seated) -> int:
        own = (said.text for turn in self.thread if (said := turn.reply_of(seat)))
        seen = traits_named(seat.model).tokens_of(self.pictures)
        return self.input_tokens + seen + sum(map(tokens_in, own))


def price(
    seat: Seated, stage: Planned, settings: Settings, *, search: bool, flex: bool = False
) -> float | None:
    endpoint = settings.endpoints.get(seat.route)
    if endpoint is None:
        return None
    searches = (
        search
        and stage.may_search
        and would_search(endpoint.route, seat.model_id, built_in=seat.built_in)
    )
    more = search_usage(endpoint.route) if searches else Usage()
    input_tokens = stage.reads(seat) + (more.input_tokens or 0)
    output_tokens = stage.output_tokens + MORE_THINKING[seat.effort]
    usage = Usage(input_tokens, output_tokens, searches=more.searches, flex=flex)
    return cost_of(endpoint, seat.model_id, usage)


def estimate(stages: Sequence[Planned], council: Sitting, settings: Settings) -> Estimate:
    askable = {s.model for stage in stages for s in stage.seats}
    askable = {model for model in askable if not obstacle(model, settings)}
    calls = [(seat, stage) for stage in stages for seat in stage.seats if seat.model in askable]
    plain, searched = (
        [price(seat, stage, settings, search=search, flex=council.flex) for seat, stage in calls]
        for search in (False, True)
    )
    prices = searched if council.research else plain
    known = [cost for cost in prices if cost is not None]
    extras = [
        b - a for a, b in zip(plain, searched, strict=True) if a is not None and b is not None
    ]
    unpriced = (seat.id for (seat, _), cost in zip(calls, prices, strict=True) if cost is None)
    found = Estimate(
        cost_usd=round(sum(known), 6) if known else None,
        research_usd=round(sum(extras), 6) if any(extras) else None,
        chair_usd=prices[-1] if calls and calls[-1][0] == council.chair else None,
        unpriced=list(dict.fromkeys(unpriced)),
        seconds=round(sum(_seconds(stage, askable, settings) for stage in stages)),
        calls=len(calls),
    )
    found.sentence = _sentence(found, thrift=council.thrift)
    return found


def scaled(one: Estimate, runs: int, turns: int, *, thrift: bool) -> str:
    """The sentence for many such runs, which go in `turns` one after another."""
    cost = one.cost_usd and one.cost_usd * runs
    many = one.model_copy(update={"cost_usd": cost, "seconds": one.seconds * turns})
    return _sentence(many, thrift=thrift)


def _sentence(found: Estimate, *, thrift: bool) -> str:
    cost = dollars(found.cost_usd) if found.cost_usd else "free"
    if cost.startswith("$"):
        cost = f"{'up to' if thrift else 'about'} {cost}"
    if found.unpriced:
        unpriced = f"{counted(len(found.unpriced), 'seat')} of unknown price, outside the budget"
        cost = f"{cost}, plus {unpriced}" if found.cost_usd else unpriced
    seconds = found.seconds * (2 if thrift else 1)  # thrift often needs a second wave
    size, unit = (1, "s") if seconds < 100 else (60, "min") if seconds < 7200 else (3600, "h")
    time = f"{seconds / size:.0f} {unit}"
    return f"Estimate: {cost}, in about {time}"


def too_small(stages: Sequence[Planned], settings: Settings) -> dict[str, int]:
    """The seats whose known context can't hold a prompt meant for them, with that context."""
    found = {}
    for stage in stages:
        for seat in stage.seats:
            endpoint = settings.endpoints.get(seat.route)
            context = endpoint and context_tokens(endpoint.route, seat.model_id)
            if context and stage.reads(seat) + ROOM_TO_ANSWER > context:
                found[seat.id] = context
    return found


def _seconds(stage: Planned, askable: set[str], settings: Settings) -> float:
    """Hosted seats answer together; local ones take turns."""
    hosted = local = 0.0
    for seat in stage.seats:
        if seat.model not in askable:
            continue
        if settings.endpoints[seat.route].runs_locally(seat.model_id):
            writing = stage.output_tokens / LOCAL_BREVITY / LOCAL_TOKENS_PER_S
            local += stage.reads(seat) / LOCAL_READ_PER_S + writing
        else:
            searching = SEARCH_S if seat.searches and stage.may_search else 0
            writing = (stage.output_tokens + MORE_THINKING[seat.effort]) / HOSTED_TOKENS_PER_S
            hosted = max(hosted, HOSTED_WAIT_S + searching + writing)
    return max(hosted, local)
