"""Checks as the history lists them."""

from consensus.base.schema import Data
from consensus.base.text import folded
from consensus.checks.check import Check, Checks


class ListedCheck(Data):
    id: str
    created_at: float
    title: str
    outcome: str
    cost_usd: float


def listed_checks(checks: Checks, search: str = "") -> list[ListedCheck]:
    """Newest first. A draft must hold every word of the search."""
    words = folded(search[:500]).split()

    def matches(check: Check) -> bool:
        text = folded(draft.text) if (draft := checks.drafts.find(check.id)) else ""
        return all(word in text for word in words)

    return [
        ListedCheck(
            **check.model_dump(include={"id", "created_at", "title"}),
            outcome="Running." if checks.is_running(check) else check.outcome or "Interrupted.",
            cost_usd=checks.group(check).spent_usd,
        )
        for check in checks.newest_first()
        if not words or matches(check)
    ]
