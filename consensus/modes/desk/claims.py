"""Has the answers' claims extracted and matched, and sorts them for the grid and the gate."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from consensus.base.text import counted, dollars, listed
from consensus.calls import prompts
from consensus.calls.dispatch import Dispatcher, Job
from consensus.counting import divergence
from consensus.modes.desk.schema import Claim, GateResult
from consensus.modes.stages import answers, chair, grounding
from consensus.reading.answer import Answer
from consensus.reading.claims import Checks, Claims, read_claims
from consensus.reading.masking import unmasked
from consensus.runs.brief import Seated
from consensus.runs.state import RunState

USUAL_NUMBER = 8
_MOST, _MOST_IF_SMALL = 12, 3
_SURE = 0.7  # a seat that puts its whole answer below this is not sure of any claim in it
_NAMES = {
    "agreed": "agreed",
    "denied": "denied by all",
    "confident_split": "split with both sides sure",
    "split": "split",
    "some": "made by only some",
}


def ask(dispatcher: Dispatcher, seats: Sequence[Seated]) -> list[Claim]:
    texts = answers.anonymous(dispatcher.state, seats)

    def job(seat: Seated) -> Job:
        values = {"brief": dispatcher.state.brief, "seat": seat, "answers": list(texts.values())}
        prompt = partial(prompts.render, "claims", most=_most(seat), **values)
        read = partial(read_claims, answers=texts)
        first, second = partial(prompt, again=False), lambda _: prompt(again=True)
        return Job("claims", 1, seat, first, read, second, shown=list(texts))

    chair.ask(dispatcher, job, seats)
    return held(dispatcher.state)


def tokens(seats: int) -> int:
    return USUAL_NUMBER * (30 + 40 * seats)


def held(state: RunState) -> list[Claim]:
    """Confident splits first."""
    turn = chair.turn(state, "claims")
    if not (turn and turn.status == "done" and isinstance(turn.reading, Claims)):
        return []
    unsure = {seat for seat in turn.shown if _doubts_itself(state, seat)}
    findings, found = grounding.findings(state), []
    for claim in turn.reading.claims:
        positions = [
            position.model_copy(
                update={
                    "sure": position.sure and position.seat not in unsure,
                    "passage": unmasked(
                        position.passage, answers.last_word(state, position.seat).text
                    ),
                }
            )
            for position in claim.positions
        ]
        asserting, denying = (
            [position.sure for position in positions if position.stance == stance]
            for stance in ("asserts", "denies")
        )
        found.append(
            Claim(
                **dict(claim) | {"positions": positions},
                standing=divergence.standing(asserting, denying, len(turn.shown)),
                grounding=findings.get(claim.text),
            )
        )
    return sorted(found, key=lambda claim: divergence.ORDER.index(claim.standing))


def note(state: RunState) -> str | None:
    turn = chair.turn(state, "claims")
    if turn and turn.error:
        return f"The claims could not be extracted, so here are the answers. {turn.error.message}"
    if not (turn and isinstance(turn.reading, Claims) and (claims := held(state))):
        return None
    counts = Counter[str](claim.standing for claim in claims)
    parts = [f"{counts[standing]} {name}" for standing, name in _NAMES.items() if counts[standing]]
    sentence, lost = f"{counted(len(claims), 'claim')}: {listed(parts)}.", turn.reading.discarded
    most = _most(next(seat for seat in state.brief.council.everyone if seat.id == turn.seat))
    if len(claims) <= most <= len(claims) + lost:  # a claim goes with its last position
        sentence += f" At most {most} are compared, conflicts first,"
        sentence += " so the answers may make others."
    if lost:
        sentence += f" Left out: {counted(lost, 'position')} whose passage is not in the answer."
    return sentence


def warning(state: RunState) -> str | None:
    """Names the claims that a source contradicted too late for the chair to hear of it."""
    written = chair.turn(state)
    if not (written and written.status == "done"):
        return None
    ruled_at = {
        finding.claim: turn.queued_at
        for turn in state.turns("ground")
        if isinstance(turn.reading, Checks)
        for finding in turn.reading.findings
    }
    unheard = [
        f"“{' '.join(claim.text.split()).removesuffix('.')}”"
        for claim in held(state)
        if claim.grounding
        and claim.grounding.verdict == "contradicted"
        and max(state.checks[claim.text].at, ruled_at.get(claim.text, 0)) > written.queued_at
    ]
    if not unheard:
        return None
    return f"Warning: after the synthesis was written, a look-up contradicted {listed(unheard)}."


def pass_the_gate(state: RunState) -> bool:
    """A dissent that could not be verified is not shown, but it must not open the gate either."""
    standings: list[divergence.Standing] = [
        "split" if claim.doubted and claim.standing == "some" else claim.standing
        for claim in held(state)
    ]
    return divergence.passes(state.brief.council.gate, standings)


def disputed(state: RunState) -> list[str]:
    """For the chair: what the seats contest, and what a source contradicts."""
    found = []
    for claim in held(state):
        if claim.grounding and claim.grounding.verdict == "contradicted":
            found.append(f"{claim.text} (A source contradicts it: {claim.grounding.passage})")
        elif "split" in claim.standing:
            found.append(claim.text)
    return found


def gate(state: RunState) -> GateResult | None:
    name, estimate = state.brief.council.gate, state.brief.estimate
    if name == "off" or not held(state):  # with no comparison, it has judged nothing
        return None
    needs = f"The gate “{name}” needs {divergence.THRESHOLDS[name]}"
    if pass_the_gate(state):
        return GateResult(open=True, sentence=f"{needs}, and these answers pass.")
    saved = estimate.chair_usd if estimate else None
    saving = f", which saved about {dollars(saved)}" if saved else ""
    sentence = f"{needs}, so no synthesis was asked for{saving}."
    return GateResult(open=False, sentence=sentence, saved_usd=saved)


def _most(seat: Seated) -> int:
    return _MOST_IF_SMALL if seat.small else _MOST


def _doubts_itself(state: RunState, seat: str) -> bool:
    reading = answers.last_word(state, seat).reading
    confidence = reading.confidence if isinstance(reading, Answer) else None
    return confidence is not None and confidence < _SURE
