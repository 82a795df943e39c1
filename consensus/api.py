"""The Python interface. It reads the same settings and store as the page and the command line."""

from collections.abc import Iterator
from typing import Any, Self

from consensus.base.refusal import Refusal, refusing_invalid
from consensus.checks import control
from consensus.checks.check import Checks
from consensus.checks.planning import CheckRequest
from consensus.checks.result import CheckResult
from consensus.engine import Engine
from consensus.records.record import Record
from consensus.requests.schema import Ask
from consensus.runs.events import AnyEvent, parse

__all__ = ["CheckResult", "Consensus", "Record", "Refusal"]


class Consensus:
    """Use it in a `with` block: leaving it interrupts any run that is still going."""

    def __init__(self) -> None:
        self._engine = Engine()

    def start(self, question: str, **fields: Any) -> str:
        """Takes the fields of `POST /api/runs`, and returns the run's id. May raise Refusal."""
        with refusing_invalid("The request"):
            ask = Ask(question=question, **fields)
        return self._engine.start(ask)

    def events(self, run_id: str, after: int = 0) -> Iterator[AnyEvent]:
        """The run's events as they happen, until it ends."""
        for batch in self._engine.follow(run_id, after):
            yield from (parse(entry.data) for entry in batch)

    def record(self, run_id: str) -> Record:
        """The run so far."""
        return self._engine.record(run_id)

    def ask(self, question: str, **fields: Any) -> Record:
        """Starts a run, and waits for its record."""
        self._engine.wait(run_id := self.start(question, **fields))
        return self.record(run_id)

    def check(self, text: str, **fields: Any) -> CheckResult:
        """Checks a draft claim by claim, and waits. Takes the fields of `POST /api/checks`."""
        with refusing_invalid("The request"):
            request = CheckRequest(text=text, **fields)
        checks = Checks(self._engine)
        return control.wait(checks, control.begin(checks, request))

    def cancel(self, run_id: str) -> None:
        self._engine.cancel(run_id)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._engine.close()
