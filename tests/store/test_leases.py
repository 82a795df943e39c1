"""Whatever the work, one process holds it at a time."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from consensus.store.leases import Leases

pytestmark = pytest.mark.both_stores


def process(engine, name, dead=()):
    return Leases(engine.database, "task", name, lambda owner: owner not in dead)


def test_of_many_that_reach_for_a_lease_one_gets_it(engine):
    rivals = [process(engine, f"rival {number}") for number in range(8)]
    with ThreadPoolExecutor(8) as pool:
        (first,) = filter(None, pool.map(lambda rival: rival.take("work"), rivals))
        (second,) = filter(None, pool.map(lambda rival: rival.take_over(first), rivals))
    rivals[0].release(first)
    assert rivals[0].all() == [second]
    assert rivals[0].to_give_up([first, second]) == [first]


def test_a_request_to_stop_reaches_whoever_takes_over(engine):
    old, new = process(engine, "old"), process(engine, "new")
    lease = old.take("work")
    old.request_stop("work")
    taken = new.take_over(lease)
    assert new.to_give_up([taken]) == [taken]


def test_holders_take_turns_and_do_not_wait_for_the_dead(engine):
    process(engine, "gone").take("work")
    rivals, steps = [process(engine, name, dead=["gone"]) for name in "ab"] * 2, []

    def work(rival):
        with rival.holding("work"):
            steps.append("in")
            time.sleep(0.03)
            steps.append("out")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, rivals))
    assert steps == ["in", "out"] * 4 and rivals[0].all() == []
