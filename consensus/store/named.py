"""Named items of one schema, such as packs. Names are compared without regard to case."""

from collections.abc import Callable

import sqlalchemy as sa
from pydantic import BaseModel

from consensus.base.refusal import Refusal
from consensus.store.database import Database
from consensus.store.tables import shelves


class NamedItems[Item: BaseModel]:
    def __init__(self, database: Database, noun: str, schema: type[Item]) -> None:
        self._database, self.noun, self.schema = database, noun, schema

    def all(self) -> list[Item]:
        query = sa.select(shelves.c.data).where(shelves.c.shelf == self.noun)
        rows = self._database.rows(query.order_by(shelves.c.key))
        return [self.schema.model_validate_json(row.data) for row in rows]

    def find(self, name: str) -> Item | None:
        text = self._text(name)
        return None if text is None else self.schema.model_validate_json(text)

    def get(self, name: str) -> Item:
        if (item := self.find(name)) is None:
            raise self._missing(name)
        return item

    def add(self, name: str, item: Item) -> bool:
        """False if the name is taken."""
        insert = self._database.insert(shelves).on_conflict_do_nothing()
        return self._store(insert, name, item)

    def put(self, name: str, item: Item) -> None:
        if not self.add(name, item):
            self.change(name, lambda _: item)

    def change(self, name: str, changed: Callable[[Item], Item | None]) -> Item | None:
        """Atomic across processes: if another got there first, `changed` sees its work."""
        while (text := self._text(name)) is not None:
            if (item := changed(self.schema.model_validate_json(text))) is None:
                return None
            update = shelves.update().where(self._is(name), shelves.c.data == text)
            if self._store(update, name, item):
                return item
        raise self._missing(name)

    def delete(self, name: str) -> None:
        delete = shelves.delete().where(self._is(name))
        if not self._database.change(delete, lambda: self._text(name) is None):
            raise self._missing(name)

    def _store(self, statement: sa.Insert | sa.Update, name: str, item: Item) -> bool:
        text = item.model_dump_json(exclude_computed_fields=True)
        statement = statement.values(shelf=self.noun, key=name.casefold(), data=text)
        return self._database.change(statement, lambda: self._text(name) == text)

    def _text(self, name: str) -> str | None:
        rows = self._database.rows(sa.select(shelves.c.data).where(self._is(name)))
        return rows[0].data if rows else None

    def _is(self, name: str) -> sa.ColumnElement[bool]:
        return (shelves.c.shelf == self.noun) & (shelves.c.key == name.casefold())

    def _missing(self, name: str) -> Refusal:
        return Refusal(f"You have no {self.noun} '{name}'. Check its name.", 404)
