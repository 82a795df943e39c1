"""The weighted vote: independent ballots, then rounds of argument, then any wording check."""

from consensus.modes.about import About
from consensus.modes.vote.outcome import announce, result
from consensus.modes.vote.stages import plan, plan_next_round, plan_wording, run

__all__ = ["announce", "plan", "plan_next_round", "plan_wording", "result", "run"]

ABOUT = About(
    placeholder="Ask a yes-or-no question, or state a claim…",
    heading="What shall we check",
    method="Each seat votes alone. Its vote rolls up to its provider, whose weight counts "
    "once. A side wins with more than half of the weight cast.",
    examples=[
        "Is the Pacific the largest ocean?",
        "We use only ten percent of our brains.",
        "Should a team of four start a new product on microservices?",
    ],
    chaired=False,
)
