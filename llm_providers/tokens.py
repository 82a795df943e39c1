"""How many tokens a text takes, guessed without any vendor's tokenizer."""

import string

_PROSE = 0.24  # for a byte of small letters, of spaces, or of a script other than Latin
_DENSER = {string.digits: 0.75, string.punctuation + "\n": 0.6, string.ascii_uppercase: 0.5}


def tokens_in(text: str) -> int:
    """Figures, code and identifiers take up to three times as many as prose of the same length."""
    data = encoded(text)
    more = sum(
        (rate - _PROSE) * (len(data) - len(data.translate(None, characters.encode())))
        for characters, rate in _DENSER.items()
    )
    return round(_PROSE * len(data) + more)


def encoded(text: str) -> bytes:
    """A delta may end between the halves of a surrogate pair."""
    return text.encode(errors="surrogatepass")
