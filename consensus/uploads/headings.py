"""What a table's headings mean, however they are spelled, and which row holds them."""

import json
import re
from collections.abc import Sequence
from typing import Any

QUESTION = ("question", "prompt", "claim", "statement", "text")
TRUTH = ("truth", "ground truth", "truth value", "true false", "true or false", "is true")
PERHAPS_TRUTH = ("label", "answer", "outcome", "expected", "gold", "gold label", "correct answer")
TAG = ("tag", "category")
_FAMILIAR = {*QUESTION, *TRUTH, *PERHAPS_TRUTH, *TAG, "id", "sentence"}
_REMARK = re.compile(r"(?<=\S)\s*[(\[][^()\[\]]*[)\]]\W*$")


def as_text(cell: Any) -> str:
    if isinstance(cell, str) or cell is None:
        return cell or ""
    return json.dumps(cell, ensure_ascii=False)


def spelling(cell: Any) -> str:
    """The same for "Ground_Truth" and "ground truths"."""
    text = as_text(cell)[:100].casefold()
    return re.sub(r"[^\w#]+|_", " ", text).strip().removesuffix("s") or text.strip()


def meaning(cell: Any) -> str:
    """Also without a remark in brackets, as in "Truth (true/false)"."""
    return spelling(_REMARK.sub("", as_text(cell)[:100]))


def heads_the_question(cell: Any, column: str | None) -> bool:
    """`column` is the heading that the user named, if any."""
    return meaning(cell) == meaning(column) if column else meaning(cell) in QUESTION


def is_header(cells: Sequence[Any], column: str | None = None) -> bool:
    """Not a sentence such as "Is this a fact, claim, or guess?", split at its commas."""
    if not any(heads_the_question(cell, column) for cell in cells):
        return False
    if column in cells:
        return True
    return len(as_text(cells[0]).split()) < 3 or not as_text(cells[-1]).endswith(("?", "."))


def looks_like_a_header(cells: Sequence[Any]) -> bool:
    """For a first row, when the question's column was given by its number."""
    texts = [as_text(cell).strip() for cell in cells]
    numbers = [text.isdecimal() for text in texts if text]
    sentences = [text for text in texts if " " in text and text.endswith(("?", "."))]
    familiar = any(meaning(text) in _FAMILIAR for text in texts)
    return all(numbers) or (familiar and not any(numbers) and not sentences)
