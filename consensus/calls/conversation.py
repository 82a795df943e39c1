"""Lays out what a seat reads: the earlier turns, each document where it came, then the words."""

from collections.abc import Iterable, Iterator

from consensus.runs.brief import Brief, Earlier, Said, Seated
from llm_providers.messages import Attachment, Message, Part, Words, caption


def conversation(brief: Brief, speaker: Seated | None, words: str) -> tuple[Message, ...]:
    """The `speaker` gets its earlier replies as its own turns. A reviewer or a chair has none."""
    messages: list[Message] = []
    parts: list[Part] = []
    for number, turn in enumerate(brief.thread, 1):
        parts += _attached(brief, number)
        if own := speaker and turn.reply_of(speaker):
            messages.append(Message("user", (*parts, Words(turn.question))))
            messages.append(Message("assistant", (Words(own.text),)))
            parts = [*map(Words, _after(turn, own))]
        else:
            parts.append(Words(f"Asked earlier: {turn.question}\nThe result: {turn.result}"))
    return (*messages, Message("user", (*parts, *_attached(brief, 0), Words(words))))


def side_by_side(replies: Iterable[Said]) -> str:
    return "\n\n".join(f"One answer:\n{said.text}" for said in replies)


def _after(turn: Earlier, own: Said) -> Iterator[str]:
    if own.key:
        yield f"In your reply, {own.key}."
    others = side_by_side(said for said in turn.replies if said is not own)
    if shown := others if turn.side_by_side else turn.result:
        yield f"Others were asked too, and I was shown this:\n<shown>\n{shown}\n</shown>"


def _attached(brief: Brief, turn: int) -> Iterator[Part]:
    for document in (document for document, came in brief.arrivals if came == turn):
        if document.text:
            yield Attachment(document.name, document.text)
        for image in document.images:
            yield from (caption(image.name), image.picture)
