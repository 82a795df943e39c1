"""The groups of one kind that the store keeps, and which of them are being worked through."""

from consensus.base.refusal import Refusal
from consensus.base.schema import Data
from consensus.engine import Engine
from consensus.groups.group import Group
from consensus.requests.schema import Council, Document
from consensus.store.leases import Lease, Work
from consensus.store.named import NamedItems


class Kept(Data):
    id: str
    created_at: float
    council: Council  # whose budget is the whole group's
    seconds_left: float | None = None
    problem: str | None = None


class Material(Data):
    """What every run of a group gets beside its question: a table's rules, or a draft's sources."""

    documents: list[Document] = []


class Keeper[Item: Kept]:
    def __init__(self, engine: Engine, kind: Work, schema: type[Item]) -> None:
        self.engine, self.kind, self.leases = engine, kind, engine.process.leases[kind]
        self.stored = NamedItems(engine.database, kind, schema)

    def group(self, item: Item) -> Group:
        return Group(self.engine, f"{self.kind}:{item.id}", item.council.budget_usd)

    def is_running(self, item: Item) -> bool:
        """Whether it will go on without the user."""
        if (lease := self.leases.find(item.id)) is None:
            return False
        return self.leases.passes_to_the_queue(lease) or self.leases.is_kept(lease)

    def as_it_stands(self, item: Item) -> tuple[Item, bool]:
        """And whether it is running. It may have stopped, and said why, since it was read."""
        if self.is_running(item):
            return item, True
        problem = (self.stored.find(item.id) or item).problem
        return item.model_copy(update={"problem": problem}), False

    def is_ours(self, lease: Lease) -> bool:
        """Whether it has been neither paused nor started again since this process took it."""
        return not self.engine.process.closing and self.leases.holds(lease)

    def report(self, lease: Lease, **fields: object) -> None:
        """Changes the stored item, if it is still ours."""
        if self.is_ours(lease):
            self.stored.change(lease.name, lambda item: item.model_copy(update=fields))

    def pause(self, name: str) -> None:
        """No new run starts. Those under way finish, since they are being paid for."""
        self.leases.revoke(self.stored.get(name).id)

    def at_rest(self, name: str) -> Item:
        """Refuses if it is going."""
        if self.is_running(item := self.stored.get(name)):
            raise Refusal(f"This {self.kind} is still going. Pause it first.", 409)
        self.leases.revoke(item.id)  # a dead process's
        return item
