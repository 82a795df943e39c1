"""Counts a vote's rounds, for the log's announcements and for the record."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from consensus.base.refusal import MOST_ROUNDS
from consensus.base.text import counted
from consensus.counting import fragility
from consensus.counting.blocs import NO_QUORUM, PENDING, Bloc
from consensus.forms import AUTO, form_of
from consensus.forms.form import Form
from consensus.modes.stages import grounding
from consensus.modes.vote import learned, reasons, sentences, understanding, wording
from consensus.modes.vote.ballots import UNDECIDED, blocs, ends_the_argument, voices
from consensus.modes.vote.schema import VoteResult
from consensus.runs import events
from consensus.runs.brief import Sitting
from consensus.runs.result import Decided, Fragility, Offer, Provider, Round, Voice
from consensus.runs.state import RunState
from llm_providers.traits import traits_named

_OPEN_QUESTION = re.compile(r"open question|not an? yes|recommendation|open-ended", re.IGNORECASE)
_WANTS_FACTS = re.compile(r"current facts", re.IGNORECASE)


def announce(state: RunState) -> Iterator[events.AnyEvent]:
    if state.brief.council.form == AUTO:
        return
    form, round_ = form_of(state.brief), _last_round(state)
    seats = voices(state, round_)
    standing = blocs(learned.counted(state.brief, seats), state.brief.council.weights)
    every = list(standing.values())
    tally = events.Tally(
        round=round_,
        weight={stance: float(held) for stance, held in form.weight_by_stance(every).items()},
        providers={name: form.stance(bloc) for name, bloc in standing.items()},
        split=form.is_split(form.count(every), every),
        voted=sum(len(bloc.cast) for bloc in every),
        answer=form.answer(every),
        range=form.range(every),
    )
    if state.tally is None or state.tally.model_copy(update={"seq": 0, "at": 0}) != tally:
        yield tally
    announced = state.verdict and state.verdict.round == round_
    if announced or not ends_the_argument(state, round_):
        return
    if verdict := _verdict(form, every, seats):
        early = any(voice.status in UNDECIDED for voice in seats)
        yield events.VerdictReached(
            round=round_, verdict=verdict, answer=tally.answer, split=tally.split, early=early
        )


def result(state: RunState, weights: Mapping[str, float] | None = None) -> VoteResult:
    """With `weights`, the result that the same ballots would have given under them."""
    council, form = state.brief.council, form_of(state.brief)
    weights = {**council.weights, **(weights or {})}
    if council.form == AUTO:
        return _before_the_vote(state, weights)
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
        **{name: getattr(last, name) for name in Decided.model_fields if final},
        options=council.options,
        unrotated=list(form.unrotated),
        unit=council.unit,
        understood=form.in_words() if council.auto else None,
        caveat=caveat,
        headline=last.headline,
        sentence=last.sentence,
        verdict=last.verdict if final else None,
        split=last.split,
        settled="learned" if learned.is_settled_so(state.brief, last.seats) else "count",
        correction=reasons.correction(last),
        first_verdict=rounds[0].verdict,
        fragility=last.fragility,
        wording=wording.result(state),
        grounding=[
            checked[s] for s in dict.fromkeys(v.summary for v in last.seats) if s in checked
        ],
        offers=list(_offers(state, last)) if state.status == "finished" else [],
        rounds=rounds,
    )


def _before_the_vote(state: RunState, weights: Mapping[str, float]) -> VoteResult:
    headline, sentence = understanding.in_words(state)
    unheld = _round(state, 1, weights)
    unheld.headline, unheld.sentence, unheld.turnout, unheld.open_weight = headline, sentence, "", 0
    for voice in unheld.seats if state.understanding else ():
        voice.status = "skipped"
    return VoteResult(
        headline=headline,
        sentence=sentence,
        failures=[] if state.understanding else understanding.failures(state),
        offers=["council"] if state.understanding else [],
        rounds=[unheld],
    )


def _last_round(state: RunState) -> int:
    return state.last_round("revise") or 1


def _verdict(form: Form, every: Sequence[Bloc], seats: Sequence[Voice]) -> str | None:
    """Seats that thrift left out will not vote."""
    may_yet_vote = any(voice.status in UNDECIDED and voice.status != "skipped" for voice in seats)
    return form.settled(every, closed=not may_yet_vote)


def _round(state: RunState, number: int, weights: Mapping[str, float]) -> Round:
    form, seats = form_of(state.brief), voices(state, number)
    heard = learned.counted(state.brief, seats)
    standing = blocs(heard, weights)
    every = list(standing.values())
    verdict = _verdict(form, every, seats) if seats else None
    split = form.is_split(verdict, every)
    still_open = (bloc for bloc in every if not bloc.cast and PENDING in bloc.votes)
    still_voting = any(voice.status in ("waiting", "running") for voice in seats)
    sentence = sentences.verdict_sentence(form, verdict, every, seats)
    if number > 1 and not still_voting:
        moved = sum(voice.moved_from is not None for voice in seats)
        sentence += f" {counted(moved, 'seat') if moved else 'No seat'} moved."
    if is_learned := len(heard) < len(seats):
        sentence += f" {learned.SENTENCE}"
    is_final = verdict and not still_voting and not is_learned
    decided, held = Decided(shares=form.shares(every)), form.weight_by_stance(every)
    headline = "Voting" if still_voting else "No verdict"
    if verdict:
        decided.answer, decided.range = form.answer(every), form.range(every)
        unit = state.brief.council.unit
        headline = sentences.headline(type(form), verdict, decided.answer, split=split, unit=unit)
    if verdict not in (None, NO_QUORUM):
        decided.because, decided.against = reasons.chief(state, seats, standing, decided)
        for voice in seats:
            voice.dissents = voice.counts and bool(form.dissents(voice, decided))
    return Round(
        **dict(decided),
        round=number,
        verdict=verdict,
        tone=verdict and sentences.tone(type(form), verdict, decided.answer, form.votes),
        split=split,
        headline=headline,
        sentence=sentence + reasons.note(state, number),
        turnout=f"{sum(len(bloc.cast) for bloc in every)} of {len(seats)} voted",
        weight={stance: float(weight) for stance, weight in held.items()},
        tones={stance: form.tone(stance, form.votes) for stance in held},
        open_weight=float(sum(bloc.weight for bloc in still_open)),
        providers=[
            _provider(form, name, bloc) for name, bloc in (blocs(seats, weights) | standing).items()
        ],
        seats=seats,
        fragility=_fragility(form, standing, seats, weights) if is_final else None,
    )


def _provider(form: Form, name: str, bloc: Bloc) -> Provider:
    stance = form.stance(bloc)
    split = form.is_split(stance, [bloc]) if stance else bool(bloc.cast)
    return Provider.of(
        name,
        float(bloc.weight),
        stance=stance,
        split=split,
        tone=stance and form.tone(stance, form.votes),
        parts=[]
        if stance and not split
        else list(Counter(form.tone(v, form.votes) for v in bloc.cast).items()),
    )


def _fragility(
    form: Form, standing: Mapping[str, Bloc], seats: Sequence[Voice], weights: Mapping[str, float]
) -> Fragility | None:
    every = list(standing.values())
    fewest = form.seats_to_overturn(every)
    if fewest is None:
        return None
    with_failed = list(blocs(seats, weights, pending=(*UNDECIDED, "failed")).values())
    stands = form.stands(every)
    found = Fragility(
        sentence="",
        seats_to_overturn=fewest,
        survives_equal_weights=fragility.survives_equal_weights(stands, every),
        pivotal_providers=fragility.pivotal_providers(stands, standing),
        failed_could_change=with_failed != every and form.could_change(every, with_failed),
        one_provider=sum(bool(bloc.cast) for bloc in every) == 1,
    )
    found.sentence = sentences.fragility_sentence(form, found, seats)
    return found


def _offers(state: RunState, last: Round) -> Iterator[Offer]:
    ballots = [voice for voice in last.seats if voice.vote]
    unasked = [voice for voice in last.seats if voice.status == "skipped"]
    if len(ballots) + len(unasked) > 1 and last.round < MOST_ROUNDS:
        yield "argue"
    if any(voice.dissents for voice in ballots) and _could_think_harder(state.brief.council):
        yield "harder"
    if form_of(state.brief).opposite() and any(voice.counts for voice in ballots):
        yield "wording"
    if any(voice.summary for voice in ballots) and grounding.is_worth_asking(state):
        yield "ground"
    abstentions = [voice.summary or "" for voice in ballots if voice.abstains]
    if 2 * len(abstentions) > len(ballots) and not all(map(_WANTS_FACTS.search, abstentions)):
        yield "council"
    if not state.brief.council.research and not all(map(_OPEN_QUESTION.search, abstentions)):
        yield "research"


def _could_think_harder(council: Sitting) -> bool:
    has_it = any("high" in traits_named(seat.model).efforts for seat in council.seats)
    return has_it and council.effort != "high"
