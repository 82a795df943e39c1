"""Turns what a call brings into events of the log."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from consensus.runs import events
from consensus.runs.events import AnyEvent, CallKey, Failure, Link, Reading
from llm_providers.attempt import whole
from llm_providers.call import Reply, Retrying, Sent, Update
from llm_providers.contract import Text, Thinking
from llm_providers.errors import ProviderError


def progress_events(
    key: CallKey, updates: Iterable[Update], cost_usd: float | None
) -> Iterator[AnyEvent]:
    """Deltas that came together make one event."""
    fields: dict[str, Any] = key._asdict() | {"cost_usd": cost_usd and round(cost_usd, 6)}
    for are_deltas, run in groupby(updates, lambda update: isinstance(update, Text | Thinking)):
        group = list(run)
        if are_deltas:
            text = whole(delta.text for delta in group if isinstance(delta, Text))
            thinking = whole(delta.text for delta in group if isinstance(delta, Thinking))
            yield events.CallText(**fields, text=text, thinking=thinking)
        for update in group:
            if isinstance(update, Sent):
                yield events.CallStarted(**fields)
            elif isinstance(update, Retrying):
                error, wait_s = failure_of(update.error), round(update.wait_s, 2)
                yield events.CallRetrying(**fields, error=error, wait_s=wait_s)


def ending_event(
    key: CallKey, reply: Reply, reading: Reading | None, *, unreadable: bool
) -> events.CallFinished | events.CallFailed:
    output: dict[str, Any] = key._asdict() | {
        "text": reply.text,
        "thinking": reply.thinking,
        "citations": [
            Link(url=whole([cited.url]), title=cited.title and whole([cited.title]))
            for cited in reply.citations
            if cited.url.startswith(("http://", "https://"))
        ],
        "notes": reply.notes,
        "input_tokens": reply.usage.input_tokens or None,
        "output_tokens": reply.usage.output_tokens or None,
        "cost_usd": reply.cost_usd,
        "cost_estimated": reply.cost_estimated,
    }
    if reply.error:
        return events.CallFailed(**output, error=failure_of(reply.error))
    return events.CallFinished(**output, reading=reading, unreadable=unreadable)


def failure_of(error: ProviderError) -> Failure:
    return Failure(kind=error.kind, message=whole([error.message]))
