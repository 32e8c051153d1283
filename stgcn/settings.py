"""The base of every group of settings: frozen, checked, and helpful about misspelt keys. Imports only `errors`."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from stgcn.errors import StgcnError, nearest


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def parse(cls, values: Any, source: object) -> Self:
        """Check `values`; what is wrong is reported as a fault of `source`."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            problem = error.errors()[0]
            key = ".".join(map(str, problem["loc"]))
            if problem["type"] == "extra_forbidden":
                raise StgcnError(f"{source}: unknown key '{key}'; {nearest(key, cls.model_fields)}") from None
            reason = problem["msg"].removeprefix("Value error, ")
            raise StgcnError(
                f"{source}: {key}: {reason}, not {problem['input']!r:.60}" if key else f"{source}: {reason}"
            ) from None
