"""Before a vote whose form was left open: one cheap seat finds what kind of question it is."""

from consensus.base.refusal import Refusal
from consensus.calls import prompts
from consensus.calls.dispatch import Dispatcher, Job
from consensus.calls.estimate import Planned
from consensus.forms import AUTO
from consensus.forms.auto.plain_claims import is_plainly_no_claim
from consensus.reading.understanding import read_understanding
from consensus.runs.brief import Brief, Seated
from consensus.runs.result import Mishap
from consensus.runs.state import RunState

STAGE = "read"
_WRITES = 200
_STOPS = {
    "open": ("An open question", "It needs an answer in words"),
    "several": ("Several claims", "One verdict could not speak for them all"),
}


def ask(dispatcher: Dispatcher) -> bool:
    """Whether there is anything to vote on. If a reader fails, the next stands in."""
    state = dispatcher.state
    for seat in _readers(state.brief):
        if state.understanding is None:
            dispatcher.ask([_job(state.brief, seat)])
    if state.brief.council.form == AUTO and state.understanding is None:
        causes = dict.fromkeys(mishap.error.message for mishap in failures(state))
        raise Refusal(
            f"No seat could read the question, so nothing was voted on. {' '.join(causes)} "
            "Resume it, or say whether it is a claim, a choice or a number."
        )
    return state.brief.council.form != AUTO


def plan(brief: Brief) -> list[Planned]:
    if brief.council.form != AUTO:
        return []
    reader = [seat.model_copy(update={"effort": "default"}) for seat in _readers(brief)[:1]]
    return [Planned(reader, _prompt(brief).tokens, _WRITES, stage=STAGE, pictures=brief.pictures)]


def failures(state: RunState) -> list[Mishap]:
    return [Mishap(seat=t.seat, stage=STAGE, error=t.error) for t in state.turns(STAGE) if t.error]


def in_words(state: RunState) -> tuple[str, str]:
    """The headline and the sentence of a run that has not come to its vote."""
    if state.understanding:
        headline, why = _STOPS[state.understanding.form]
        return headline, f"{why}, so no vote was held."
    if state.status == "running":
        return "Reading", "One seat is finding what kind of question this is."
    return "Not read", "No vote was held."


def _readers(brief: Brief) -> list[Seated]:
    seats = {seat.id: seat for seat in brief.council.everyone}
    return [seats[name] for name in brief.council.readers]


def _prompt(brief: Brief, **unreadable: str) -> prompts.Prompt:
    no_claim = is_plainly_no_claim(brief.question)
    return prompts.render("understand", brief=brief, no_claim=no_claim, **unreadable)


def _job(brief: Brief, seat: Seated) -> Job:
    return Job(
        STAGE,
        1,
        seat,
        lambda: _prompt(brief),
        read_understanding,
        lambda reply: _prompt(brief, reply=reply),
        usual_tokens=_WRITES * 2,
        easy=True,
    )
