"""The option with the most weight wins. A provider's is divided among its seats that voted."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction

from consensus.counting.blocs import PENDING, Bloc, as_whole_numbers, has_quorum
from consensus.counting.thrift import Unasked, cheapest_wave, everyone


def leaders(blocs: Sequence[Bloc]) -> list[str]:
    """More than one in a tie, and none without a quorum."""
    if not has_quorum(blocs):
        return []
    held = _held(blocs, as_whole_numbers([bloc.voters_share for bloc in blocs]))
    most = max(held.values())
    return [option for option, weight in held.items() if weight == most]


def is_certain(blocs: Sequence[Bloc]) -> bool:
    """Whether the leader would still win if all the pending seats voted for any one rival."""
    ahead = leaders(blocs)
    return len(ahead) == 1 and _worst_margin(blocs, ahead[0]) > 0


def next_wave(blocs: Sequence[Bloc], unasked: Sequence[Sequence[Unasked]]) -> list[str]:
    """The cheapest seats that would settle it by voting for the option that is best placed."""
    held = _held(blocs, as_whole_numbers([_final_share(bloc) for bloc in blocs]))
    favourite = max(held, key=held.__getitem__, default=PENDING)
    wave = cheapest_wave(
        blocs,
        unasked,
        lambda bloc, asked: 2 * asked * _final_share(bloc),  # it gains what its rival loses
        -_worst_margin(blocs, favourite),
    )
    return list(wave.seats) if wave else everyone(unasked)


def seats_to_overturn(blocs: Sequence[Bloc], options: Sequence[str]) -> int | None:
    if len(ahead := leaders(blocs)) != 1:
        return 1 if ahead else None
    winner, shares = ahead[0], as_whole_numbers([bloc.voters_share for bloc in blocs])
    held = _held(blocs, shares)
    seats = [(vote, share) for bloc, share in zip(blocs, shares, strict=True) for vote in bloc.cast]

    def to_catch_up(rival: str) -> int:
        gains = (share * (1 + (vote == winner)) for vote, share in seats if vote != rival)
        gap, moved = held[winner] - held[rival], 0
        for gain in sorted(gains, reverse=True):
            if gap > 0:
                gap, moved = gap - gain, moved + 1
        return moved

    return min(to_catch_up(rival) for rival in options if rival != winner)


def _held(blocs: Sequence[Bloc], shares: Sequence[int]) -> Counter[str]:
    held = Counter[str]()
    for bloc, share in zip(blocs, shares, strict=True):
        for vote in bloc.cast:
            held[vote] += share
    return held


def _final_share(bloc: Bloc) -> Fraction:
    """A seat's weight, once the pending seats have voted too."""
    return bloc.weight / max(1, len(bloc.cast) + bloc.votes.count(PENDING))


def _worst_margin(blocs: Sequence[Bloc], option: str) -> Fraction:
    """Its lead over its strongest rival, if that one gets all the pending votes."""
    *shares, one = as_whole_numbers([*map(_final_share, blocs), Fraction(1)])
    held = _held(blocs, shares)
    own = held.pop(option, 0)
    pending = sum(b.votes.count(PENDING) * share for b, share in zip(blocs, shares, strict=True))
    return Fraction(own - max(held.values(), default=0) - pending, one)
