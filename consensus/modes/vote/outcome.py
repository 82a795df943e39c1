"""Counts a vote's rounds, for the log's announcements and for the record."""

import re
from collections.abc import Iterator, Mapping, Sequence

from consensus.counting import fragility
from consensus.counting.vote import (
    Bloc,
    Verdict,
    count,
    is_split,
    settled,
    unshakable,
    weight_by_stance,
)
from consensus.modes.stages import grounding
from consensus.modes.vote import reasons, sentences, wording
from consensus.modes.vote.ballots import UNDECIDED, blocs, ends_the_argument, voices
from consensus.refusal import MOST_ROUNDS
from consensus.runs import events
from consensus.runs.record import Fragility, Offer, Provider, Result, Round, Voice
from consensus.runs.state import RunState
from consensus.text import counted

_OPEN_QUESTION = re.compile(r"open question|not an? yes|recommendation|open-ended", re.IGNORECASE)
_WANTS_FACTS = re.compile(r"current facts", re.IGNORECASE)


def announce(state: RunState) -> Iterator[events.AnyEvent]:
    round_ = _last_round(state)
    seats = voices(state, round_)
    standing = blocs(seats, state.brief.council.weights)
    every = list(standing.values())
    tally = events.Tally(
        round=round_,
        weight={stance: float(held) for stance, held in weight_by_stance(every).items()},
        providers={name: bloc.stance for name, bloc in standing.items()},
        split=count(every) == "PARTIAL" and is_split(every),
        voted=sum(len(bloc.cast) for bloc in every),
    )
    if state.tally is None or state.tally.model_copy(update={"seq": 0, "at": 0}) != tally:
        yield tally
    announced = state.verdict and state.verdict.round == round_
    if not announced and ends_the_argument(state, round_) and (verdict := _verdict(every, seats)):
        early = any(voice.status in UNDECIDED for voice in seats)
        yield events.VerdictReached(round=round_, verdict=verdict, split=tally.split, early=early)


def result(state: RunState, weights: Mapping[str, float] | None = None) -> Result:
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
    return Result(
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


def _verdict(every: Sequence[Bloc], seats: Sequence[Voice]) -> Verdict | None:
    """Seats that thrift left out will not vote, so they can't turn "partly true" into "split"."""
    may_yet_vote = any(voice.status in UNDECIDED and voice.status != "skipped" for voice in seats)
    return settled(every) if may_yet_vote else unshakable(every)


def _round(state: RunState, number: int, weights: Mapping[str, float]) -> Round:
    seats = voices(state, number)
    standing = blocs(seats, weights)
    every = list(standing.values())
    verdict = _verdict(every, seats) if seats else None
    split = verdict == "PARTIAL" and is_split(every)
    still_open = (bloc for bloc in every if not bloc.stance and "PENDING" in bloc.votes)
    still_voting = any(voice.status in ("waiting", "running") for voice in seats)
    moved = sum(voice.moved_from is not None for voice in seats)
    movement = f" {counted(moved, 'seat') if moved else 'No seat'} moved." * (
        number > 1 and not still_voting
    )
    return Round(
        round=number,
        verdict=verdict,
        split=split,
        headline=sentences.headline(verdict, split=split, running=still_voting),
        sentence=sentences.verdict_sentence(verdict, every, seats, split=split)
        + movement
        + reasons.note(state, number),
        turnout=f"{sum(len(bloc.cast) for bloc in every)} of {len(seats)} voted",
        weight={stance: float(held) for stance, held in weight_by_stance(every).items()},
        open_weight=float(sum(bloc.weight for bloc in still_open)),
        providers=[
            Provider.of(
                name,
                weights[name],
                stance=bloc.stance,
                split=bloc.stance == "PARTIAL" and is_split([bloc]),
            )
            for name, bloc in standing.items()
        ],
        seats=seats,
        fragility=_fragility(standing, seats, weights) if verdict and not still_voting else None,
    )


def _fragility(
    standing: Mapping[str, Bloc], seats: Sequence[Voice], weights: Mapping[str, float]
) -> Fragility | None:
    every = list(standing.values())
    fewest = fragility.seats_to_overturn(every)
    if fewest is None:
        return None
    with_failed = list(blocs(seats, weights, pending=(*UNDECIDED, "failed")).values())
    found = Fragility(
        sentence="",
        seats_to_overturn=fewest,
        survives_equal_weights=fragility.survives_equal_weights(every),
        pivotal_providers=fragility.pivotal_providers(standing),
        failed_could_change=with_failed != every and settled(with_failed) != count(every),
        one_provider=sum(bool(bloc.stance) for bloc in every) == 1,
    )
    found.sentence = sentences.fragility_sentence(found, seats)
    return found


def _offers(state: RunState, last: Round) -> Iterator[Offer]:
    ballots = [voice for voice in last.seats if voice.vote]
    unasked = [voice for voice in last.seats if voice.status == "skipped"]
    if len(ballots) + len(unasked) > 1 and last.round < MOST_ROUNDS:
        yield "argue"
    if any(voice.vote != "ABSTAIN" for voice in ballots):
        yield "wording"
    if any(voice.summary for voice in ballots) and grounding.is_worth_asking(state):
        yield "ground"
    abstentions = [voice.summary or "" for voice in ballots if voice.vote == "ABSTAIN"]
    if 2 * len(abstentions) > len(ballots) and not all(map(_WANTS_FACTS.search, abstentions)):
        yield "council"
    if not state.brief.council.research and not all(map(_OPEN_QUESTION.search, abstentions)):
        yield "research"
