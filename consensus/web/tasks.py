"""The API for scheduled tasks."""

from consensus.base.schema import Data
from consensus.tasks.scheduler import Scheduler, TaskView
from consensus.tasks.task import Plan
from consensus.web.exchange import Api, Named, engine, request_key

api = Api("tasks", __name__, url_prefix="/api")


class Tasks(Data):
    tasks: list[TaskView]


@api.call("GET /tasks")
def tasks() -> Tasks:
    """Each task, with its last real change and its recent votes."""
    return Tasks(tasks=Scheduler(engine()).views())


@api.call("POST /tasks")
def save(body: Plan) -> Named:
    """Add a task, or change the one of that name."""
    Scheduler(engine()).save(body)
    return Named(id=body.name)


@api.call("POST /tasks/<name>/run", 202)
def run_now(name: str) -> Named:
    """Fire a task now. Gives the run's id."""
    return Named(id=Scheduler(engine()).run_now(name, request_key()))


@api.call("DELETE /tasks/<name>")
def delete(name: str) -> Named:
    """Delete a task. Its runs stay in the history."""
    Scheduler(engine()).stored.delete(name)
    return Named(id=name)
