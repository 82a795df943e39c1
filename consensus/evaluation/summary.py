"""Trials summed up, for each kind of prompt and each model that the council was set against."""

from collections.abc import Iterable, Sequence
from statistics import fmean

from consensus.base.schema import Data
from consensus.counting.intervals import Rate
from consensus.evaluation.trials import Trial
from consensus.runs.brief import Sitting


class Comparison(Data):
    kind: str
    against: str
    wins: int
    ties: int
    losses: int
    unjudged: int
    share: Rate  # of the prompts that were not tied
    council_usd: float | None
    alone_usd: float | None
    council_seconds: float | None
    alone_seconds: float | None


class EvaluationReport(Data):
    format: str = "consensus-evaluation/1"
    council: Sitting
    referee: str | None
    summary: list[Comparison]
    trials: list[Trial]


def summarise(trials: Sequence[Trial]) -> list[Comparison]:
    """A row is one model, since one prompt's comparisons are not independent of each other."""
    rows = []
    for kind in [*sorted({trial.kind for trial in trials} - {"all"}), "all"]:
        chosen = [trial for trial in trials if kind in (trial.kind, "all")]
        for rivals in zip(*(trial.alone for trial in chosen), strict=True):
            outcomes = [rival.council_outcome for rival in rivals]
            wins, losses = outcomes.count("win"), outcomes.count("loss")
            rows.append(
                Comparison(
                    kind=kind,
                    against=rivals[0].model,
                    wins=wins,
                    ties=outcomes.count("tie"),
                    losses=losses,
                    unjudged=outcomes.count(None),
                    share=Rate.of(wins, wins + losses),
                    council_usd=_mean(trial.council.cost_usd for trial in chosen),
                    alone_usd=_mean(rival.cost_usd for rival in rivals),
                    council_seconds=_mean(trial.council.seconds for trial in chosen),
                    alone_seconds=_mean(rival.seconds for rival in rivals),
                )
            )
    return rows


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None
