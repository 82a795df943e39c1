"""What the store promises to the threads and processes that share it."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from consensus.base.refusal import Refusal
from consensus.engine import Engine
from consensus.store.tables import scores
from tests.support import HAIKU, LUNA

pytestmark = pytest.mark.both_stores


def test_marks_changed_at_once_through_two_connections_are_all_kept(user, engine):
    run_id, ticks = user.ask(seats=[LUNA])["id"], [f"Tick {n:02}" for n in range(24)]

    def tick(store, name):
        def ticked(marks):
            return marks.model_copy(update={"came_to_pass": [*marks.came_to_pass, name]})

        store.change_marks(run_id, ticked, "other")

    with closing(Engine(engine.settings)) as other, ThreadPoolExecutor(8) as pool:
        list(pool.map(tick, [engine.store, other.store] * 12, ticks))
    assert sorted(engine.store.marks(run_id).came_to_pass) == ticks
    with pytest.raises(Refusal, match="There is no run"):
        engine.store.change_marks("gone", lambda marks: marks, "other")


def test_a_question_is_traced_to_runs_asked_again_and_to_follow_ups_past_a_deleted_one(
    user, engine
):
    first = user.ask("Is it so?", seats=[LUNA])["id"]
    second = user.ask("Why?", follows=first)["id"]
    user.ask("And then?", follows=second)
    again = user.finish(user.post(f"runs/{first}/again", 202)["id"])["id"]
    user.ask("Really?", follows=again)
    user.ask("Why not?", follows=user.ask("Is it another?", seats=[LUNA])["id"])
    engine.store.delete(second)
    holders = [holder.question for holder in engine.listing.holders(first)]
    assert holders == ["And then?", "Is it so?", "Really?"]


def test_copies_of_a_run_share_one_set_of_scores_that_outlives_the_original(user, engine):
    record = user.ask(seats=[HAIKU, LUNA])
    first, second = (user.post("runs/import", 201, **record) for _ in "12")

    def scored():
        return [row.run_id for row in engine.database.rows(scores.select())]

    assert scored() == [record["id"]] * 2
    engine.delete(record["id"])
    assert scored() in ([first["id"]] * 2, [second["id"]] * 2)
    for copy in (first, second):
        user.then(copy, "argue")
        assert scored() == [copy["id"]] * 2
