"""`consensus worker`: takes runs and groups from the queue, and takes over from the dead."""

import asyncio
import contextlib
import logging
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import procrastinate
from procrastinate.exceptions import ConnectorException
from procrastinate.jobs import Status

from consensus.base.refusal import Refusal
from consensus.batches import runner
from consensus.batches.batch import Batches
from consensus.checks import control
from consensus.checks.check import Checks
from consensus.engine import Engine
from consensus.store.leases import QUEUE
from consensus.tasks.scheduler import Scheduler
from consensus.team.membership import QUESTIONS, ROWS, Team

_ROUND_S = 2.0
_logger = logging.getLogger(__name__)


def work(engine: Engine, team: Team, runs_at_once: int) -> None:
    """Until Ctrl+C. A job only names its run: who holds a run is settled by its lease."""
    for lane in (QUESTIONS, ROWS):
        serve = partial(_serve_queue, engine, lane, runs_at_once)
        threading.Thread(target=serve, daemon=True).start()
    Scheduler(engine).start()
    engine.warm()
    with contextlib.suppress(KeyboardInterrupt):
        while True:
            try:
                _make_rounds(engine, team)
            except (Refusal, ConnectorException) as error:
                _logger.warning("%s", error)
            time.sleep(_ROUND_S)


def _make_rounds(engine: Engine, team: Team) -> None:
    """Recovers what dead processes held, and offers again what the queue has lost word of."""
    process = engine.process
    runs, groups = (
        process.runs.all(),
        [*process.leases["batch"].all(), *process.leases["check"].all()],
    )
    others = team.alive() - {team.id}
    offered = {job.queueing_lock for job in team.queue.job_manager.list_jobs(status="todo")}
    for lease in runs:
        if lease.owner == QUEUE and lease.name not in offered:
            engine.executor.offer(lease)
        elif lease.owner not in (QUEUE, *others):
            engine.executor.recover(lease.name)
    for lease in groups:
        leases = process.leases[lease.kind]
        if lease.owner in (team.id, *others) or not leases.passes_to_the_queue(lease):
            process.offer(lease)
        elif queued := leases.take_over(lease, QUEUE):
            process.offer(queued)


def _serve_queue(engine: Engine, lane: str, runs_at_once: int) -> None:
    connector = procrastinate.PsycopgConnector(conninfo=engine.database.dsn, min_size=1, max_size=2)
    queue, pool = procrastinate.App(connector=connector), ThreadPoolExecutor(runs_at_once)

    @queue.task(name="run")
    async def run(name: str) -> None:
        await asyncio.wrap_future(pool.submit(engine.executor.take, name))

    @queue.task(name="batch")
    async def batch(name: str) -> None:
        await asyncio.wrap_future(pool.submit(runner.runner_of(Batches(engine)).take, name))

    @queue.task(name="check")
    async def check(name: str) -> None:
        await asyncio.wrap_future(pool.submit(control.runner_of(Checks(engine)).take, name))

    async def serve() -> None:
        async with queue.open_async():
            for job in await queue.job_manager.get_stalled_jobs():
                await queue.job_manager.finish_job(job, Status.FAILED, delete_job=True)
            await queue.run_worker_async(
                queues=[lane],
                concurrency=runs_at_once,
                shutdown_graceful_timeout=0.1,  # the runs go on in their threads
                delete_jobs="always",
                install_signal_handlers=False,
                fetch_job_polling_interval=1,
            )

    while True:  # Procrastinate's worker ends when it loses the database
        try:
            # psycopg refuses the loop that Windows has by default.
            with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as loop:
                loop.run(serve())
        except Exception as error:
            _logger.warning("The queue was lost (%s). Trying again.", type(error).__name__)
        time.sleep(1)
