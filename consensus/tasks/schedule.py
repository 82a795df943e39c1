"""When a task is due."""

from datetime import datetime
from functools import cache
from typing import Annotated, Literal
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim
from pydantic import AfterValidator, BeforeValidator, Field, computed_field, model_validator

from consensus.base.fields import AnyCase
from consensus.base.schema import Schema
from consensus.base.text import counted, listed

Day = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
_UNIT_S = {"minutes": 60, "hours": 3600}


@cache
def _zones() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones()}


def _zone(name: str) -> str:
    if name.strip().lower() not in _zones():
        raise ValueError("no such time zone; use an IANA name, such as Europe/Paris")
    return _zones()[name.strip().lower()]


def _time_of_day(text: str) -> str:
    try:
        return f"{datetime.strptime(text.strip(), '%H:%M'):%H:%M}"
    except ValueError:
        raise ValueError("no such time; write it from 00:00 to 23:59") from None


def _short(day: object) -> object:
    return day.strip().lower()[:3] if isinstance(day, str) else day


class Schedule(Schema):
    every: Annotated[Literal["manual", "minutes", "hours", "daily", "weekly"], AnyCase] = "manual"
    n: int = Field(default=1, ge=1, le=100_000)
    at: Annotated[str, AfterValidator(_time_of_day)] = "09:00"
    days: list[Annotated[Day, BeforeValidator(_short)]] = Field(default=[], max_length=7)
    zone: Annotated[str, AfterValidator(_zone)] = "UTC"

    @model_validator(mode="after")
    def _has_its_days(self) -> Schedule:
        if self.every == "weekly" and not self.days:
            raise ValueError("a weekly task needs at least one day")
        return self

    @computed_field  # type: ignore[prop-decorator]
    @property
    def sentence(self) -> str:
        if self.every in _UNIT_S:
            return f"Every {counted(self.n, self.every[:-1]).removeprefix('1 ')}"
        days = "day" if self.every == "daily" else listed([day.title() for day in self.days])
        return "By hand" if self.every == "manual" else f"Every {days} at {self.at}, {self.zone}"

    def after(self, moment: float) -> float | None:
        """A time that the clocks skip is due when they jump; one that they repeat is due once."""
        if self.every == "manual":
            return None
        if self.every in _UNIT_S:
            return moment + self.n * _UNIT_S[self.every]
        hour, minute = map(int, self.at.split(":"))
        days = ",".join(self.days).upper() if self.every == "weekly" else "*"
        local = datetime.fromtimestamp(moment, ZoneInfo(self.zone))
        slots = (slot.timestamp() for slot in CronSim(f"{minute} {hour} * * {days}", local))
        return next(slot for slot in slots if slot > moment)

    def catch_up(self, due: float, now: float) -> tuple[int, float]:
        """How many slots have come from `due` until now, and the first that is still ahead."""
        if self.every in _UNIT_S:
            step = self.n * _UNIT_S[self.every]
            slots = int((now - due) // step) + 1
            return slots, due + slots * step
        slots = 0
        while due <= now:
            slots, due = slots + 1, self.after(due) or float("inf")
        return slots, due
