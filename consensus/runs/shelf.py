"""Named documents of one schema, in the store. Names are compared without regard to case."""

from collections.abc import Callable

import sqlalchemy as sa
from pydantic import BaseModel

from consensus.refusal import Refusal
from consensus.runs.database import Database
from consensus.runs.tables import shelves


class Shelf[Item: BaseModel]:
    def __init__(self, database: Database, noun: str, schema: type[Item]) -> None:
        self._database, self.noun, self.schema = database, noun, schema

    def all(self) -> list[Item]:
        query = sa.select(shelves.c.data).where(shelves.c.shelf == self.noun)
        with self._database.reading() as connection:
            texts = connection.scalars(query.order_by(shelves.c.key)).all()
        return [self.schema.model_validate_json(text) for text in texts]

    def find(self, name: str) -> Item | None:
        text = self._text(name)
        return None if text is None else self.schema.model_validate_json(text)

    def get(self, name: str) -> Item:
        if (item := self.find(name)) is None:
            raise self._missing(name)
        return item

    def add(self, name: str, item: Item) -> bool:
        """False if the name is taken."""
        row = {"shelf": self.noun, "key": name.casefold(), "data": _dump(item)}
        with self._database.writing() as connection:
            insert = self._database.insert(shelves).on_conflict_do_nothing()
            return connection.execute(insert.returning(shelves.c.key), row).first() is not None

    def put(self, name: str, item: Item) -> None:
        if not self.add(name, item):
            self.change(name, lambda _: item)

    def change(self, name: str, changed: Callable[[Item], Item | None]) -> Item | None:
        """Atomic across processes: if another got there first, `changed` sees its work."""
        while (text := self._text(name)) is not None:
            if (item := changed(self.schema.model_validate_json(text))) is None:
                return None
            update = shelves.update().where(self._is(name), shelves.c.data == text)
            with self._database.writing() as connection:
                if connection.execute(update, {"data": _dump(item)}).rowcount:
                    return item
        raise self._missing(name)

    def delete(self, name: str) -> None:
        with self._database.writing() as connection:
            if not connection.execute(shelves.delete().where(self._is(name))).rowcount:
                raise self._missing(name)

    def _text(self, name: str) -> str | None:
        with self._database.reading() as connection:
            text: str | None = connection.scalar(sa.select(shelves.c.data).where(self._is(name)))
        return text

    def _is(self, name: str) -> sa.ColumnElement[bool]:
        return (shelves.c.shelf == self.noun) & (shelves.c.key == name.casefold())

    def _missing(self, name: str) -> Refusal:
        return Refusal(f"You have no {self.noun} '{name}'. Check its name.", 404)


def _dump(item: BaseModel) -> str:
    return item.model_dump_json(exclude_computed_fields=True)
