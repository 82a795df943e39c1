"""A conversation: the runs that follow one another, read as one transcript."""

from consensus.base.schema import Data
from consensus.engine import Engine
from consensus.records.describe import record_of
from consensus.records.listed import in_words
from consensus.runs.brief import Earlier
from consensus.seating.earlier import as_turn
from consensus.store.listing import Conversation, Listed, summed


class Transcript(Data):
    turns: list[Earlier]  # as the seats were told of them, which outlives a run's deletion
    runs: list[Listed]  # with those on other branches, as where a turn was asked again
    whole: Conversation


def line_through(engine: Engine, run_id: str) -> list[str]:
    """Oldest first. Where the thread branches after this run, it goes the newest way."""
    engine.store.summary(run_id)
    stored = [run.id for run in engine.listing.conversation(run_id)]
    lines = ([*engine.listing.earlier(last), last] for last in reversed(stored))
    line = next((line for line in lines if run_id in line), [run_id])
    return [each for each in line if each in stored]


def transcript(engine: Engine, run_id: str) -> Transcript:
    """It reads one log, however long the thread is."""
    last = record_of(engine.state((line_through(engine, run_id) or [run_id])[-1]))
    turns = [
        turn if turn.side_by_side else turn.model_copy(update={"replies": []})
        for turn in [*last.thread, as_turn(last)]
    ]
    runs = [in_words(run) for run in engine.listing.conversation(run_id)]
    return Transcript(turns=turns, runs=runs, whole=summed(runs))
