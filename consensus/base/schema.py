"""The two kinds of model: what users give, and what is stored."""

from pydantic import BaseModel, ConfigDict


class Schema(BaseModel):
    """Unknown fields are refused, so a typo is never ignored and no key or path can slip in."""

    model_config = ConfigDict(
        extra="forbid",
        allow_inf_nan=False,
        defer_build=True,
        json_schema_serialization_defaults_required=True,
    )


class Data(BaseModel):
    """Stored data ignores fields that it does not know, so that they can be added freely."""

    model_config = ConfigDict(
        allow_inf_nan=False, defer_build=True, json_schema_serialization_defaults_required=True
    )


def is_empty(value: object) -> bool:
    """For a field that is left out of JSON where it says nothing."""
    return not value
