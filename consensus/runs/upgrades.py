"""Brings stored events up to date as they are read. The store keeps them as they were written."""

import json
from collections.abc import Callable
from typing import Any

Json = dict[str, Any]


def council_of_version_1(council: Json) -> Json:
    """Then every vote was on a claim, and a blind pick was known by its mode and judge."""
    mode = council.get("mode", "vote")
    blind = mode == "desk" and council.get("judge") == "pick"
    return council | {"mode": mode, "form": "claim" if mode == "vote" else None, "blind": blind}


def _started_in_version_1(event: Json) -> Json:
    return event | {"council": council_of_version_1(event["council"])}


def _resumed_in_version_1(event: Json) -> Json:
    """Then one event stood for every action, which its fields told apart."""
    signs = {
        "pick": event.get("pick"),
        "ground": event.get("ground"),
        "opposite": event.get("wording") == "draft",
        "wording": event.get("wording") == "check",
        "argue": event.get("rounds"),
    }
    return event | {"action": next((action for action, is_so in signs.items() if is_so), "retry")}


# For each version from 1, the types of event that changed after it.
_STEPS: list[dict[str, Callable[[Json], Json]]] = [
    {"run.started": _started_in_version_1, "run.resumed": _resumed_in_version_1},
]
VERSION = len(_STEPS) + 1


def upgraded(type_: str, data: str, version: int) -> str:
    for changed in _STEPS[version - 1 :]:
        if type_ in changed:
            data = json.dumps(changed[type_](json.loads(data)))
    return data
