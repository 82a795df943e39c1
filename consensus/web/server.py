"""Serves the app on waitress, set up to hold hundreds of streams."""

import contextlib
import sys
from collections.abc import Callable
from pathlib import Path
from threading import Thread
from typing import Any

from waitress.server import create_server

from consensus.base.refusal import MOST_FILE_BYTES, Refusal
from consensus.engine import Engine
from consensus.tasks.scheduler import Scheduler
from consensus.web import create_app, guard


def serve(engine: Engine, root: Path, host: str, port: int, ready: Callable[[str], None]) -> None:
    if not guard.is_loopback(host) and not engine.settings().token:
        raise Refusal(
            f"Anyone who can reach {host} could spend your keys. Set CONSENSUS_TOKEN first."
        )
    try:
        server = create_server(
            create_app(engine, root),
            host=host,
            port=port,
            threads=0,
            connection_limit=400
            if sys.platform == "win32"
            else 1000,  # Windows selects 512 at most
            asyncore_use_poll=True,
            channel_request_lookahead=1,
            ident="consensus",
            trusted_proxy="127.0.0.1",
            trusted_proxy_headers="x-forwarded-for",
            max_request_body_size=2 * MOST_FILE_BYTES,
        )
    except (OSError, ValueError) as error:
        raise Refusal(f"Can't listen on {host}:{port} ({error}). Try another --port.") from None
    server.task_dispatcher.add_task = _serve_on_a_new_thread  # type: ignore[method-assign]
    shown = (
        "localhost" if host in ("127.0.0.1", "0.0.0.0") else f"[{host}]" if ":" in host else host
    )
    ready(f"http://{shown}:{getattr(server, 'effective_port', port)}")
    if not engine.process.delegates:
        engine.warm()
    Scheduler(engine).start()
    with contextlib.suppress(KeyboardInterrupt):
        server.run()


def _serve_on_a_new_thread(task: Any) -> None:
    """A pool with room for every stream is slow to start and to stop, and each of its idle threads
    keeps a cache of freed memory."""
    Thread(target=task.service, name="request", daemon=True).start()
