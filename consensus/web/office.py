"""What each member is doing now, and the last thing that it said."""

import contextlib
from functools import cache

import sqlalchemy as sa

from consensus.base.refusal import Refusal
from consensus.base.schema import Data
from consensus.engine import Engine
from consensus.library.members import Member
from consensus.reading.answer import without_envelope
from consensus.records.describe import record_of
from consensus.records.record import Record
from consensus.store.tables import runs, scores

_LINE = 200
_MOST_RUNNING = 20


class Post(Data):
    member: Member
    state: str = "Idle"
    busy: bool = False
    last_line: str | None = None
    run: str | None = None


def posts(engine: Engine) -> list[Post]:
    members, look_up = engine.library.members.all(), cache(lambda run: record_of(engine.state(run)))
    running = list(engine.store.running())[:_MOST_RUNNING] if members else []
    found = []
    for member in members:
        post = Post(member=member)
        for run_id in [*_last_run(engine, member), *running]:
            with contextlib.suppress(Refusal):  # deleted just now
                _look_in(look_up(run_id), post)
        found.append(post)
    return found


def _last_run(engine: Engine, member: Member) -> list[str]:
    sat = sa.select(runs.c.id).join(scores).where(scores.c.member == member.name.casefold())
    with engine.database.reading() as connection:
        return list(connection.scalars(sat.order_by(runs.c.created_at.desc()).limit(1)))


def _look_in(record: Record, post: Post) -> None:
    for seat, voice in zip(record.council.seats, record.seats, strict=True):
        if (seat.member or "").casefold() != post.member.name.casefold() or post.busy:
            continue
        post.busy = voice.status in ("waiting", "running") or bool(voice.busy_with)
        post.state = voice.standing if post.busy or voice.error else "Idle"
        words = voice.summary or without_envelope(voice.text).rpartition("\n")[2]
        if words := (voice.error.message if voice.error else words):
            post.last_line = words if len(words) <= _LINE else f"…{words[-_LINE:]}"
        post.run = record.id
