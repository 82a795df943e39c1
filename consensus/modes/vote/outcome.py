"""Counts a vote's rounds, for the log's announcements and for the record."""

import re
from collections.abc import Iterator, Mapping, Sequence

from consensus.base.refusal import MOST_ROUNDS
from consensus.base.text import counted
from consensus.counting import fragility
from consensus.counting.blocs import PENDING, Bloc
from consensus.forms import form_of
from consensus.forms.form import Form
from consensus.modes.stages import grounding
from consensus.modes.vote import reasons, sentences, wording
from consensus.modes.vote.ballots import UNDECIDED, blocs, ends_the_argument, voices
from consensus.modes.vote.schema import VoteResult
from consensus.runs import events
from consensus.runs.result import Fragility, Offer, Provider, Round, Voice
from consensus.runs.state import RunState

_OPEN_QUESTION = re.compile(r"open question|not an? yes|recommendation|open-ended", re.IGNORECASE)
_WANTS_FACTS = re.compile(r"current facts", re.IGNORECASE)


def announce(state: RunState) -> Iterator[events.AnyEvent]:
    form, round_ = form_of(state.brief.council), _last_round(state)
    seats = voices(state, round_)
    standing = blocs(seats, state.brief.council.weights)
    every = list(standing.values())
    tally = events.Tally(
        round=round_,
        weight={stance: float(held) for stance, held in form.weight_by_stance(every).items()},
        providers={name: form.stance(bloc) for name, bloc in standing.items()},
        split=form.is_split(form.count(every), every),
        voted=sum(len(bloc.cast) for bloc in every),
    )
    if state.tally is None or state.tally.model_copy(update={"seq": 0, "at": 0}) != tally:
        yield tally
    announced = state.verdict and state.verdict.round == round_
    if announced or not ends_the_argument(state, round_):
        return
    if verdict := _verdict(form, every, seats):
        early = any(voice.status in UNDECIDED for voice in seats)
        yield events.VerdictReached(round=round_, verdict=verdict, split=tally.split, early=early)


def result(state: RunState, weights: Mapping[str, float] | None = None) -> VoteResult:
    """With `weights`, the result that the same ballots would have given under them."""
    weights = {**state.brief.council.weights, **(weights or {})}
    rounds = [_round(state, number, weights) for number in range(1, _last_round(state) + 1)]
    caveat = None
    if state.status != "running" and len(rounds) > 1 and rounds[-1].verdict is None:
        cut_short = rounds.pop().round
        caveat = (
            f"Round {cut_short} did not finish, so the verdict of round {cut_short - 1} stands."
        )
    last = rounds[-1]
    checked = grounding.findings(state)
    final = ends_the_argument(state, last.round) or state.status != "running"
    return VoteResult(
        caveat=caveat,
        headline=last.headline,
        sentence=last.sentence,
        verdict=last.verdict if final else None,
        split=last.split,
        first_verdict=rounds[0].verdict,
        fragility=last.fragility,
        wording=wording.result(state),
        grounding=[
            checked[s] for s in dict.fromkeys(v.summary for v in last.seats) if s in checked
        ],
        offers=list(_offers(state, last)) if state.status == "finished" else [],
        rounds=rounds,
    )


def _last_round(state: RunState) -> int:
    return state.last_round("revise") or 1


def _verdict(form: Form, every: Sequence[Bloc], seats: Sequence[Voice]) -> str | None:
    """Seats that thrift left out will not vote."""
    may_yet_vote = any(voice.status in UNDECIDED and voice.status != "skipped" for voice in seats)
    return form.settled(every, closed=not may_yet_vote)


def _round(state: RunState, number: int, weights: Mapping[str, float]) -> Round:
    form, seats = form_of(state.brief.council), voices(state, number)
    standing = blocs(seats, weights)
    every = list(standing.values())
    verdict = _verdict(form, every, seats) if seats else None
    split = form.is_split(verdict, every)
    still_open = (bloc for bloc in every if not bloc.cast and PENDING in bloc.votes)
    still_voting = any(voice.status in ("waiting", "running") for voice in seats)
    sentence = sentences.verdict_sentence(form, verdict, every, seats)
    if number > 1 and not still_voting:
        moved = sum(voice.moved_from is not None for voice in seats)
        sentence += f" {counted(moved, 'seat') if moved else 'No seat'} moved."
    is_final = verdict and not still_voting
    return Round(
        round=number,
        verdict=verdict,
        split=split,
        headline=sentences.headline(form, verdict, split=split, running=still_voting),
        sentence=sentence + reasons.note(state, number),
        turnout=f"{sum(len(bloc.cast) for bloc in every)} of {len(seats)} voted",
        weight={stance: float(held) for stance, held in form.weight_by_stance(every).items()},
        open_weight=float(sum(bloc.weight for bloc in still_open)),
        providers=[_provider(form, name, bloc) for name, bloc in standing.items()],
        seats=seats,
        fragility=_fragility(form, standing, seats, weights) if is_final else None,
    )


def _provider(form: Form, name: str, bloc: Bloc) -> Provider:
    stance = form.stance(bloc)
    return Provider.of(name, float(bloc.weight), stance=stance, split=form.is_split(stance, [bloc]))


def _fragility(
    form: Form, standing: Mapping[str, Bloc], seats: Sequence[Voice], weights: Mapping[str, float]
) -> Fragility | None:
    every = list(standing.values())
    fewest = form.seats_to_overturn(every)
    if fewest is None:
        return None
    with_failed = list(blocs(seats, weights, pending=(*UNDECIDED, "failed")).values())
    found = Fragility(
        sentence="",
        seats_to_overturn=fewest,
        survives_equal_weights=fragility.survives_equal_weights(form.count, every),
        pivotal_providers=fragility.pivotal_providers(form.count, standing),
        failed_could_change=with_failed != every and form.settled(with_failed) != form.count(every),
        one_provider=sum(bool(bloc.cast) for bloc in every) == 1,
    )
    found.sentence = sentences.fragility_sentence(found, seats)
    return found


def _offers(state: RunState, last: Round) -> Iterator[Offer]:
    ballots = [voice for voice in last.seats if voice.vote]
    unasked = [voice for voice in last.seats if voice.status == "skipped"]
    if len(ballots) + len(unasked) > 1 and last.round < MOST_ROUNDS:
        yield "argue"
    can_be_turned = form_of(state.brief.council).opposite(state.brief) is not None
    if can_be_turned and any(voice.vote != "ABSTAIN" for voice in ballots):
        yield "wording"
    if any(voice.summary for voice in ballots) and grounding.is_worth_asking(state):
        yield "ground"
    abstentions = [voice.summary or "" for voice in ballots if voice.vote == "ABSTAIN"]
    if 2 * len(abstentions) > len(ballots) and not all(map(_WANTS_FACTS.search, abstentions)):
        yield "council"
    if not state.brief.council.research and not all(map(_OPEN_QUESTION.search, abstentions)):
        yield "research"
