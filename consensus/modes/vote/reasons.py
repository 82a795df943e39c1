"""The seats' reasons: the two beside the verdict, and those that the next round reads."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction

from consensus.base.text import counted
from consensus.counting.blocs import NO_QUORUM, Bloc
from consensus.forms import form_of
from consensus.modes.vote.ballots import voices
from consensus.runs.events import CallKey
from consensus.runs.result import Decided, Reason, Round, Voice
from consensus.runs.state import RunState

_LONGEST = 2000  # characters; a seat is asked for 100 words, and every seat pays to read them
_WITHOUT_A_SUMMARY = 400


def chief(
    state: RunState, seats: Sequence[Voice], blocs: Mapping[str, Bloc], result: Decided
) -> tuple[Reason | None, Reason | None]:
    """The weightiest on the answer's side, and the weightiest dissent. Confidence breaks ties."""
    form = form_of(state.brief)

    def text_of(voice: Voice) -> str:
        if voice.reason:
            return voice.reason
        prose = " ".join(form.reasons_in(_text(state, voice)[:_LONGEST]).split())
        if len(prose) > _WITHOUT_A_SUMMARY:
            prose = f"{prose[:_WITHOUT_A_SUMMARY]}…"
        return f"{prose} ({voice.key})" if prose and voice.key else prose

    def first_of(side: Iterable[Voice]) -> Reason | None:
        said = (Reason(seat=voice.id, text=text_of(voice)) for voice in side)
        return next((reason for reason in said if reason.text), None)

    def weightiness(voice: Voice) -> tuple[bool, Fraction, float, float]:
        weight = form.seat_weight(blocs[voice.provider])
        return bool(voice.summary), weight, form.dissents(voice, result), voice.confidence or 0

    voters = sorted((voice for voice in seats if voice.counts), key=weightiness, reverse=True)
    if result.answer is None:  # in a tie, each of two leading sides is heard
        voters.sort(key=lambda voice: -result.shares.get(voice.vote or "", 0))
        result = result.model_copy(update={"answer": voters[0].vote})
    nearest = min(voters, key=lambda voice: form.dissents(voice, result))  # a midpoint is nobody's
    behind_it = [voice for voice in voters if voice is nearest or not form.dissents(voice, result)]
    return first_of(behind_it), first_of(voice for voice in voters if voice not in behind_it)


def correction(last: Round) -> str | None:
    """The weightiest on the verdict's side. A claim that holds has none."""
    offering = [voice for voice in last.seats if voice.correction]
    if last.verdict in (None, NO_QUORUM) or not offering:
        return None
    weights = {provider.provider: provider.weight for provider in last.providers}
    offering = [voice for voice in offering if last.split or not voice.dissents]
    chosen = max(offering, key=lambda v: (weights[v.provider], v.confidence or 0), default=None)
    return chosen.correction if chosen else None


def reasons_of(state: RunState, round_: int) -> dict[str, str]:
    form = form_of(state.brief)
    return {seat: form.reasons_in(text) for seat, text in _ballots(state, round_).items()}


def passed_on(reason: str) -> str:
    """A long one keeps its start and its conclusion."""
    if len(reason) <= _LONGEST:
        return reason
    kept = _LONGEST // 2
    gap = f"[shortened: {counted(len(reason) - 2 * kept, 'character')} left out]"
    return f"{reason[:kept]}\n{gap}\n{reason[-kept:]}"


def note(state: RunState, round_: int) -> str:
    """Says how many of the reasons that this round read were shortened."""
    texts = _ballots(state, round_ - 1).values() if round_ > 1 else ()
    form = form_of(state.brief)
    long = sum(len(text) > _LONGEST and len(form.reasons_in(text)) > _LONGEST for text in texts)
    return f" The seats read {counted(long, 'long reason')} in shortened form." if long else ""


def _ballots(state: RunState, round_: int) -> dict[str, str]:
    return {voice.id: _text(state, voice) for voice in voices(state, round_) if voice.vote}


def _text(state: RunState, voice: Voice) -> str:
    return state.latest[CallKey(voice.stage, voice.round, voice.id)].text
