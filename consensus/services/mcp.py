"""`consensus mcp`: tools for an assistant, over standard input and output."""

import time
from pathlib import Path
from typing import Annotated, Any, Literal

import anyio
from anyio.to_thread import run_sync
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

from consensus.base.fields import Effort
from consensus.base.options import Option
from consensus.base.refusal import Refusal, refusing_invalid
from consensus.checks import control
from consensus.checks.check import Checks
from consensus.checks.exports import CheckDigest
from consensus.checks.planning import CheckRequest
from consensus.checks.result import CheckResult, result_of
from consensus.engine import Engine
from consensus.records.describe import record_of
from consensus.records.digest import Digest
from consensus.records.watch import watch
from consensus.requests.schema import Ask, Document, Image
from consensus.uploads.disk import read_within

_QUIET_S, _NUDGE, _CHECK_EVERY_S = 10.0, 0.001, 0.5


Files = Annotated[
    list[str] | None,
    Field(description="Paths of documents, pictures or folders for the models to read."),
]
Images = Annotated[list[Image] | None, Field(description="Pictures that are in no file.")]
Follows = Annotated[
    str | None,
    Field(description="The `run` of an earlier result, to go on with that conversation."),
]


def create_server(engine: Engine, budget_usd: float, folder: Path = Path()) -> MCPServer:
    """No tool takes a budget or leaves the `folder`, so an assistant can do neither."""
    limit = f"Each call is billed to the user, up to ${budget_usd:g}."
    server = MCPServer("consensus", instructions=limit, log_level="WARNING")

    async def hold(
        context: Context, material: str, files: list[str] | None, **fields: Any
    ) -> Digest:
        given = {name: value for name, value in fields.items() if value is not None}
        try:
            documents, left_out = await run_sync(read_within, folder, files or [])
            documents += [Document(name="material", text=material)] if material.strip() else []
            with refusing_invalid("The request"):
                ask = Ask(documents=documents, budget_usd=budget_usd, **given)
            run_id = await run_sync(engine.start, ask)
            await _report_progress(engine, run_id, context)
            digest = Digest.of(await run_sync(engine.record, run_id))
        except Refusal as refusal:
            raise ToolError(refusal.message) from None
        if digest.status != "finished":
            raise ToolError(digest.text)
        digest.left_out = [f"{each.name}: {each.why}" for each in left_out]
        return digest

    @server.tool()
    async def vote(
        question: str,
        context: Context,
        material: str = "",
        files: Files = None,
        images: Images = None,
        follows: Follows = None,
        form: Literal["claim", "choice", "number", "auto"] | None = None,
        options: list[Option] | None = None,
        unit: str | None = None,
        effort: Effort | None = None,
    ) -> Digest:
        """Have several models vote on a claim or a yes-or-no question; choose among 2 to 20
        `options`; or, with the form `number`, estimate a quantity in `unit`. `material` is any code
        or text that they should read. Gives the answer, its reason, and the dissent."""
        asked = {"question": question, "images": images, "follows": follows}
        how = {"form": form, "options": options, "unit": unit, "effort": effort}
        return await hold(context, material, files, mode="vote", **asked, **how)

    @server.tool()
    async def council(
        question: str,
        context: Context,
        material: str = "",
        files: Files = None,
        images: Images = None,
        follows: Follows = None,
    ) -> Digest:
        """Get a second opinion on an open question. Several models answer and rank each other
        blind, and a chair writes up the answer and where they differed."""
        asked = {"question": question, "images": images, "follows": follows}
        return await hold(context, material, files, mode="council", **asked)

    @server.tool()
    async def board(
        idea: str,
        context: Context,
        material: str = "",
        files: Files = None,
        images: Images = None,
        follows: Follows = None,
    ) -> Digest:
        """Have a plan criticised from five sides. Gives the top objections and kill criteria."""
        asked = {"question": idea, "images": images, "follows": follows}
        return await hold(context, material, files, mode="board", **asked)

    @server.tool()
    async def check(text: str, context: Context, sources: Files = None) -> CheckDigest:
        """Check a whole draft claim by claim, against `sources` if there are any. Gives the claims
        that are wrong, disputed or partly true, each with its reason and a correction. Checking an
        edited draft pays only for what changed."""
        checks = Checks(engine)
        try:
            documents, left_out = await run_sync(read_within, folder, sources or [])
            request = CheckRequest(text=text, documents=documents, budget_usd=budget_usd)
            check_id = await run_sync(control.begin, checks, request)
            digest = CheckDigest.of(await _follow_check(checks, check_id, context))
        except Refusal as refusal:
            raise ToolError(refusal.message) from None
        digest.left_out = [f"{each.name}: {each.why}" for each in left_out]
        return digest

    return server


async def _follow_check(checks: Checks, check_id: str, context: Context) -> CheckResult:
    reported = -1.0
    try:
        while True:
            result = await run_sync(lambda: result_of(checks, checks.stored.get(check_id)))
            ended = sum(sentence.mark != "waiting" for sentence in result.sentences)
            reported = max(ended, reported + _NUDGE)
            await context.report_progress(
                reported, max(len(result.sentences), reported), result.outcome
            )
            if result.status != "running":
                return result
            await anyio.sleep(_CHECK_EVERY_S)
    except anyio.get_cancelled_exc_class():
        control.stop(checks, check_id)
        raise


async def _report_progress(engine: Engine, run_id: str, context: Context) -> None:
    frames, reported, due = watch(run_id, engine.follow(run_id)), -1.0, 0.0
    try:
        while frame := await run_sync(next, frames, None, abandon_on_cancel=True):
            record = record_of(frame.state)
            ended = sum(call.finished_at is not None for call in record.calls)
            if ended > reported or time.monotonic() > due:  # clients give up on a silent tool
                reported = max(ended, reported + _NUDGE)  # the protocol wants it to rise each time
                due = time.monotonic() + _QUIET_S
                expected = max(len(record.calls), record.estimate.calls if record.estimate else 0)
                await context.report_progress(reported, max(expected, reported), record.headline)
    except anyio.get_cancelled_exc_class():
        engine.cancel(run_id)  # nobody will read it, so nobody should pay for it
        raise
