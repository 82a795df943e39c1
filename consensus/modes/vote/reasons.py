"""The seats' reasons, as the next round reads them. Every seat pays to read every one."""

from consensus.base.text import counted
from consensus.forms import form_of
from consensus.modes.vote.ballots import voices
from consensus.runs.events import CallKey
from consensus.runs.state import RunState

_LONGEST = 2000  # characters; a seat is asked for 100 words


def reasons_of(state: RunState, round_: int) -> dict[str, str]:
    form = form_of(state.brief.council)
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
    form = form_of(state.brief.council)
    long = sum(len(text) > _LONGEST and len(form.reasons_in(text)) > _LONGEST for text in texts)
    return f" The seats read {counted(long, 'long reason')} in shortened form." if long else ""


def _ballots(state: RunState, round_: int) -> dict[str, str]:
    return {
        voice.id: state.latest[CallKey(voice.stage, voice.round, voice.id)].text
        for voice in voices(state, round_)
        if voice.vote
    }
