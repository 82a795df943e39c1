"""The words that people and data sets write for true and false."""

from collections.abc import Sequence

from consensus.base.refusal import Refusal

# With the words that spreadsheets write in German, French, Spanish, Italian and Dutch.
_TRUE = (
    *("true", "t", "yes", "y", "1", "agree", "correct", "support", "supports", "supported"),
    *("wahr", "vrai", "verdadero", "vero", "waar", "ja", "oui", "sí", "sì"),
)
_FALSE = (
    *("false", "f", "no", "n", "0", "disagree", "incorrect", "refute", "refutes", "refuted"),
    *("falsch", "faux", "falso", "onwaar", "nein", "non", "nee"),
)
_BLANK = ("", "-", "?", "na", "n/a", "#n/a", "null", "unknown")
_MEANINGS = dict.fromkeys(_TRUE, True) | dict.fromkeys(_FALSE, False) | dict.fromkeys(_BLANK)


def truth_in(label: str) -> bool | None:
    """None for a label that is blank or not understood."""
    return _MEANINGS.get(_word(label))


def is_blank(label: str) -> bool:
    return _word(label) in _BLANK


def is_understood(label: str) -> bool:
    return _word(label) in _MEANINGS


def truth_of(label: str, where: str) -> bool | None:
    if not is_understood(label):
        raise Refusal(f"{where}: “{label[:40]}” is not a truth. Write true or false, or nothing.")
    return truth_in(label)


def read_as_truths(labels: Sequence[str]) -> bool:
    """Whether a column with a vague heading holds truths, if need be among other labels."""
    known = [_word(label) for label in labels if truth_in(label) is not None]
    odd = [_word(label) for label in labels if not is_understood(label)]
    spelled_out = {truth_in(word) for word in known if len(word) > 1}
    if not spelled_out and any(len(word) == 1 or word[-1].isdigit() for word in odd):
        return False  # the 0 and 1 of three classes or of sums, or the F of a multiple choice
    return len(spelled_out) == 2 or len(known) >= max(1, len(odd))


def _word(label: str) -> str:
    return label.strip().casefold().removesuffix(".0").removesuffix(".")
