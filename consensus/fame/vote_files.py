"""Files of votes, for `consensus calibrate`: JSON Lines with `id`, `votes` and perhaps `truth`."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, model_validator

from consensus.counting.earned import FEWEST_OUTCOMES, Cast, Votes
from consensus.fame.outcomes import Case, fit_on
from consensus.reading.ballot import Choice
from consensus.refusal import Refusal, refusing_invalid
from consensus.text import decode
from consensus.uploads.sheets import as_text, json_lines, truth_of


def _in_capitals(vote: Any) -> Any:
    return (vote.strip().upper() or None) if isinstance(vote, str) else vote


class _AnyCase(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _fold_keys(cls, item: Any) -> Any:
        """Other keys are ignored, so `Truth` would be lost without a word."""
        return {k.strip().lower(): v for k, v in item.items()} if isinstance(item, dict) else item


class _Vote(_AnyCase):
    model: str
    provider: str | None = None
    vote: Annotated[Choice | None, BeforeValidator(_in_capitals)]
    confidence: Annotated[float, Field(ge=0, le=1)] | None = None

    @property
    def voter(self) -> str:
        return f"{(self.provider or '').strip()}:{self.model.strip()}".casefold()


class _Question(_AnyCase):
    id: Any = None
    truth: Any = None
    votes: list[_Vote]

    @property
    def casts(self) -> list[Cast]:
        return [Cast(v.voter, v.vote, v.confidence) for v in self.votes]


def calibrate(train: tuple[str, bytes], predict: tuple[str, bytes]) -> list[dict[str, Any]]:
    """Each file is given as its name and its bytes."""
    cases = [
        Case("", truth, None, "", question.casts)
        for line, question in _read(*train)
        if (truth := truth_of(as_text(question.truth), f"{train[0]}, line {line}")) is not None
    ]
    if not cases:
        need = f"About {FEWEST_OUTCOMES} are needed."
        raise Refusal(f"No line of {train[0]} has a `truth` to learn from. {need}")
    asked = [question for _, question in _read(*predict)]
    chances = fit_on(cases).predict(Votes.of([question.casts for question in asked]))
    return [
        {"id": q.id, "p_agree": round(float(p), 6)} for q, p in zip(asked, chances, strict=True)
    ]


def _read(name: str, data: bytes) -> list[tuple[int, _Question]]:
    questions = []
    for line, item in json_lines(name, decode(data, name)):
        with refusing_invalid(f"{name}, line {line},"):
            questions.append((line, _Question.model_validate(item)))
    if not questions:
        raise Refusal(f"{name} holds no votes.")
    return questions
