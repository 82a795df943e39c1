"""Whether a verdict rests on the weights, or on one provider."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction

from consensus.counting.blocs import Bloc

Count = Callable[[Sequence[Bloc]], str]


def survives_equal_weights(count: Count, blocs: Sequence[Bloc]) -> bool:
    return count([Bloc(Fraction(1), bloc.votes) for bloc in blocs]) == count(blocs)


def pivotal_providers(count: Count, blocs: Mapping[str, Bloc]) -> list[str]:
    """Those without whose seats the rest would have reached another verdict."""
    verdict = count(list(blocs.values()))
    return [
        name
        for name in blocs
        if count([bloc for other, bloc in blocs.items() if other != name]) != verdict
    ]
