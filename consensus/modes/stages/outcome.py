"""What the shared stages amount to, in the record and in plain words."""

from collections.abc import Iterator, Sequence

from consensus.base.text import counted, listed
from consensus.forms.auto.plain_claims import offers_a_choice
from consensus.modes.stages import answers, chair, reviews
from consensus.modes.stages.schema import Chairing, OpenResult, Ranked
from consensus.reading.lead import lead_under
from consensus.reading.references import with_names
from consensus.reading.report import Report
from consensus.runs.brief import CHAIR
from consensus.runs.events import CallKey
from consensus.runs.result import Mishap, Provider, Round, Voice, voice_in
from consensus.runs.state import OPEN, RunState

_DOING = {
    "chair": "Writing up",
    "ground": "Checking",
    "claims": "Comparing",
    "revise": "Revising",
    "review": "Reviewing",
    "answer": "Answering",
}
# The chair's stages: what to say if nobody did one, and if a stand-in did.
_CHAIRED = {
    "claims": ("the answers could not be compared", "a stand-in compared the answers"),
    "ground": ("the look-ups could not be weighed", "a stand-in weighed the look-ups"),
    "chair": ("nothing was written up", "a stand-in took over"),
}


def result(state: RunState, heading: str, warning: str | None = None) -> OpenResult:
    """`heading` is what the chair's text is called, and a `warning` goes above that text."""
    chairing, written = chair.chairing(state, heading), chair.turn(state)
    held = reviews.held(state, written.queued_at if written else None)
    ranking = reviews.ranking(held)
    seats = _voices(state, ranking)
    answered = sum(voice.status == "done" for voice in seats)
    found = OpenResult(
        headline=_headline(state, chairing, answered),
        sentence=_sentence(seats, sum(review.status == "done" for review in held), len(held)),
        caveat=" ".join(filter(None, [_caveat(state, seats), warning])) or None,
        ranking=ranking,
        reviews=held,
        chairing=chairing,
        failures=list(_failures(state)),
    )
    if any(review.late and review.tiers for review in held):
        found.chair_ranking = reviews.ranking([review for review in held if not review.late])
    if written and written.status == "done":
        text = written.reading.text if isinstance(written.reading, Report) else written.text
        names = state.brief.council.names
        said = [answers.last_word(state, seat).text for seat in written.shown]
        text = with_names(text, [names[seat] for seat in written.shown], state.brief.question, said)
        found.synthesis = "\n\n".join(filter(None, [found.caveat, text]))
        found.lead = lead_under("Answer", text)
        found.has_options = state.status == "finished" and offers_a_choice(state.brief.question)
    weights = {voice.provider: state.brief.council.weights[voice.provider] for voice in seats}
    providers = [Provider.of(name, weight) for name, weight in weights.items()]
    turnout = f"{answered} of {len(seats)} answered"
    found.rounds = [
        Round(round=1, headline=found.headline, turnout=turnout, providers=providers, seats=seats)
    ]
    return found


def _failures(state: RunState) -> Iterator[Mishap]:
    """Once the chair's work is done, those behind in line are not needed, and nor are their errors.

    The calls of a stage are in the order of that line, even after a retry.
    """
    done = set()
    for key in state.latest:
        if "." in key.stage or not (turn := state.turn(key)):
            continue
        if turn.error and (key.seat == CHAIR or (key.stage, key.round) not in done):
            yield Mishap(seat=key.seat, stage=key.stage, error=turn.error)
        elif turn.status == "done" and key.stage in _CHAIRED:
            done.add((key.stage, key.round))


def _without_the_chair(state: RunState) -> Iterator[str]:
    for stage, (by_nobody, by_a_stand_in) in _CHAIRED.items():
        turn = chair.turn(state, stage)
        if turn and turn.status == "failed":
            yield by_nobody
        elif turn and turn.seat != CHAIR:
            yield by_a_stand_in


def _voices(state: RunState, ranking: Sequence[Ranked]) -> list[Voice]:
    taken_in = answers.read_later(state.latest.values())
    places = {r.seat: r.label for r in ranking}
    busy = {
        key.seat: key.stage
        for key, call in state.latest.items()
        if call.status == "running" and key.stage != "answer"
    }
    voices = []
    for seat in state.brief.council.seats:
        key = CallKey("answer", 1, seat.id)
        voice = voice_in(
            state, answers.last_word(state, seat.id).key if key in state.latest else key, seat
        )
        left_out = bool(taken_in) and seat.id not in taken_in
        voice.late = left_out and voice.status != "failed" and not voice.abstains
        voice.busy_with, voice.place = busy.get(seat.id), places.get(seat.id)
        voices.append(voice)
    return voices


def _headline(state: RunState, chairing: Chairing | None, answered: int) -> str:
    if chairing and chairing.status == "done":
        return chairing.heading
    if state.status == "running":
        under_way = {
            key.stage.partition(".")[0] for key, call in state.latest.items() if call.status in OPEN
        }
        return next((words for stage, words in _DOING.items() if stage in under_way), "Answering")
    return {0: "No answer", 1: "One answer"}.get(answered, f"{answered} answers")


def _sentence(seats: Sequence[Voice], reviewed: int, reviewers: int) -> str:
    answered = sum(voice.status == "done" for voice in seats)
    abstained = sum(bool(voice.abstains) for voice in seats)
    sentence = f"{answered} of {counted(len(seats), 'seat')} answered"
    if abstained:
        sentence += f" ({abstained} abstained)"
    if reviewers:
        sentence += f", and {reviewed} of {reviewers} reviewed the others"
    return f"{sentence}."


def _caveat(state: RunState, seats: Sequence[Voice]) -> str | None:
    failed = sum(voice.status == "failed" and not voice.late for voice in seats)
    if failed == len(seats):
        return None  # there is no part to show
    gaps = []
    if failed:
        gaps.append(f"{failed} of {counted(len(seats), 'seat')} failed to answer")
    if late := sum(voice.late for voice in seats):
        gaps.append(f"{counted(late, 'answer')} came too late to be weighed")
    for stage, noun in (("review", "review"), ("revise", "revision")):
        if lost := sum(turn.status == "failed" for turn in state.turns(stage)):
            gaps.append(f"{counted(lost, noun)} failed")
    if instead := list(_without_the_chair(state)):
        gaps.append(f"the chair failed, so {listed(instead)}")
    if state.status not in ("running", "finished"):
        gaps.append(
            {"cancelled": "it was stopped", "failed": "it failed"}.get(
                state.status, "it was interrupted"
            )
        )
    return f"Partial run: {listed(gaps)}." if gaps else None
