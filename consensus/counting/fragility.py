"""Whether a verdict rests on the weights, or on one provider."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction

from consensus.counting.blocs import Bloc

Stands = Callable[[Sequence[Bloc]], bool]  # whether these ballots would give the same result


def survives_equal_weights(stands: Stands, blocs: Sequence[Bloc]) -> bool:
    return stands([Bloc(Fraction(1), bloc.votes) for bloc in blocs])


def pivotal_providers(stands: Stands, blocs: Mapping[str, Bloc]) -> list[str]:
    """Those without whose seats the rest would have reached another result."""
    return [
        name
        for name in blocs
        if not stands([bloc for other, bloc in blocs.items() if other != name])
    ]
