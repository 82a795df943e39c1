"""Events of an earlier version are read as today's."""

import json

import pytest

from consensus.runs import events
from consensus.runs.upgrades import upgraded

AS_IT_WAS = {
    **dict.fromkeys(("rounds", "budget_usd", "wording", "opposite", "online_checks", "pick")),
    **{"type": "run.resumed", "seats": [], "ground": False},
}


@pytest.mark.parametrize(
    ("fields", "event"),
    [
        ({"seats": None}, events.Retried()),
        ({"seats": ["a:b"], "budget_usd": 3}, events.Retried(seats=["a:b"], budget_usd=3)),
        ({"rounds": 2}, events.RoundAdded(rounds=2)),
        ({"wording": "draft"}, events.OppositeAsked()),
        ({"wording": "check", "opposite": "No?"}, events.WordingChecked(opposite="No?")),
        ({"ground": True, "online_checks": False}, events.GroundingAsked(online_checks=False)),
        ({"pick": "Answer A"}, events.Picked(pick="Answer A")),
    ],
)
def test_each_thing_that_resuming_stood_for_becomes_its_own_action(fields, event):
    read = events.parse(upgraded("run.resumed", json.dumps(AS_IT_WAS | fields), 1))
    assert (type(read), dict(read)) == (type(event), dict(event))
