"""The base of every group of settings: frozen, checked, and helpful about misspelt keys. Imports only `errors`."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from stgcn.errors import InputError, nearest


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def parse(cls, values: Any, source: object) -> Self:
        """Check `values`. The first thing that is wrong is raised as an `InputError` of `source`."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise InputError(source, cls._explained(error.errors()[0])) from None

    @classmethod
    def _explained(cls, problem: Mapping[str, Any]) -> str:
        key = ".".join(map(str, problem["loc"]))
        if problem["type"] == "extra_forbidden":
            return f"unknown key '{key}'; {nearest(key, cls.model_fields)}"
        reason = problem["msg"].removeprefix("Value error, ")
        if not key:  # a rule about several keys, which names them itself
            return reason
        return f"{key}: {reason}, not {problem['input']!r:.60}"
