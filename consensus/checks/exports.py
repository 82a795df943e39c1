"""A check as CSV, as a report, and in brief for an assistant."""

from collections.abc import Iterator
from pathlib import Path

from consensus import report
from consensus.base.schema import Data
from consensus.base.spreadsheet import csv_lines
from consensus.base.text import printable
from consensus.checks.result import DOUBTFUL, MARKS, CheckedClaim, CheckResult, Status
from consensus.engine import Engine

_COLUMNS = (
    "sentence",
    "claim",
    "mark",
    "verdict",
    "because",
    "against",
    "correction",
    "sources",
    "why",
    "start",
    "end",
    "run",
)
_MOST_TREES = 60
_FOR_A_TREE = {"form", "status", "council", "rounds", "claims", "gate", "veiled", "wording"}


class CheckDigest(Data):
    check: str
    status: Status
    summary: str
    doubtful: list[CheckedClaim]
    unchecked: list[str]
    cost_usd: float
    left_out: list[str] = []  # of the folders that were attached

    @classmethod
    def of(cls, result: CheckResult) -> CheckDigest:
        return cls(
            check=result.id,
            status=result.status,
            summary=" ".join(filter(None, [result.outcome, result.problem, result.warning])),
            doubtful=doubtful(result),
            unchecked=[f"{result.text[u.start : u.end]} ({u.why})" for u in result.unchecked],
            cost_usd=result.cost_usd,
        )


def doubtful(result: CheckResult) -> list[CheckedClaim]:
    """The gravest first."""
    claims = (claim for claim in result.claims if claim.mark in DOUBTFUL)
    return sorted(claims, key=lambda claim: MARKS.index(claim.mark))


def as_csv(result: CheckResult) -> Iterator[str]:
    """A row for each claim, and one for each sentence that has none."""
    by_sentence: dict[int, list[CheckedClaim]] = {}
    for claim in result.claims:
        by_sentence.setdefault(claim.sentence, []).append(claim)
    causes = {each.start: each.why for each in result.unchecked}
    rows = [dict(zip(_COLUMNS, _COLUMNS, strict=True))]
    for place, sentence in enumerate(result.sentences):
        span = {"sentence": result.text[sentence.start : sentence.end]}
        span |= {"start": str(sentence.start), "end": str(sentence.end)}
        bare = {"mark": sentence.mark, "why": causes.get(sentence.start, "")}
        rows += [span | cells for cells in [*map(_cells, by_sentence.get(place, ()))] or [bare]]
    return csv_lines((printable(row.get(name, "")) for name in _COLUMNS) for row in rows)


def as_report(engine: Engine, result: CheckResult, root: Path) -> report.Report:
    runs = [*dict.fromkeys(claim.run for claim in doubtful(result) if claim.run)][:_MOST_TREES]
    trees = {run: engine.record(run).model_dump(mode="json", include=_FOR_A_TREE) for run in runs}
    data = {"check": result.model_dump(mode="json"), "trees": trees}
    lines = (f"{claim.mark}: {claim.claim}" for claim in doubtful(result))
    plain = "\n".join([result.outcome, *lines])
    return report.page(engine, root, "report/check.js", result.title, plain, data)


def _cells(claim: CheckedClaim) -> dict[str, str]:
    cells = claim.model_dump(include={"claim", "mark", "verdict", "correction", "why", "run"})
    cells |= {
        name: getattr(claim, name) and getattr(claim, name).text for name in ("because", "against")
    }
    cited = (f"{each.name}: {each.passage or each.url}" for each in claim.sources)
    cells["sources"] = "\n".join(cited) or ("No passage was found." if claim.silent else "")
    return {name: cell or "" for name, cell in cells.items()}
