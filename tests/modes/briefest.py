"""A whole mode, as small as one can be: every seat answers, and the shortest answer is chosen."""

from consensus.base.refusal import Refusal
from consensus.modes.mode import About, Mode
from consensus.modes.stages import answers, outcome


def check(brief, alone):
    if len(brief.council.seats) < 2:
        raise Refusal("The briefest of one is no contest.")


def result(state):
    found = outcome.result(state, "")
    texts = [call.text for call in state.turns("answer") if call.status == "done"]
    found.sentence = f"The briefest: {min(texts, key=len, default='none yet')}"
    return found


MODE = Mode(
    about=About("Ask…", "What shall we ask", "The shortest answer wins.", ["Why?"]),
    plan=lambda brief: [answers.plan(brief)],
    run=answers.ask,
    result=result,
    check=check,
)
