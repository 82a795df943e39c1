"""The weighted vote: independent ballots, then rounds of argument, then any wording check."""

from consensus.base.refusal import Refusal
from consensus.modes.mode import About, Mode
from consensus.modes.vote.outcome import announce, result
from consensus.modes.vote.schema import VoteOptions
from consensus.modes.vote.stages import plan, plan_next_round, plan_wording, run
from consensus.runs.brief import Brief

__all__ = ["announce", "plan", "plan_next_round", "plan_wording", "result", "run"]


def _check(brief: Brief, alone: bool) -> None:
    if not any(brief.council.weights.values()):
        raise Refusal("Every provider has a weight of 0. Give at least one of them more.")


MODE = Mode(
    about=About(
        placeholder="State a claim, or ask whether, which or how many…",
        gives="A verdict, a choice or a number, with its weak points",
        method="Each seat votes alone. Its vote rolls up to its provider, whose weight counts "
        "once. They vote on a claim, choose among options, or estimate a number.",
        examples=[
            "Is the Pacific the largest ocean?",
            "We use only ten percent of our brains.",
            "Should a team of four start with a monolith or microservices?",
            "How many piano tuners work in Chicago?",
        ],
        menus={
            "rounds": {"1": "1: vote alone", "2": "2: then argue once", "3": "3: then argue twice"}
        },
    ),
    plan=plan,
    run=run,
    result=result,
    options=VoteOptions,
    announce=announce,
    check=_check,
    votes=True,
    effort="low",
)
