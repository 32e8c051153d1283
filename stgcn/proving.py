"""A fast path has to match the plain one on the user's own machine before it is trusted, and gives way if it fails."""

import logging
from typing import TYPE_CHECKING

from stgcn.errors import StgcnError

if TYPE_CHECKING:
    from torch import Tensor

log = logging.getLogger(__name__)

_TOLERANCE = 0.05
"""Of a result's size. Rounding to 16 bits stays under a tenth of this, and a wrong kernel is off by the whole size."""


class MismatchError(Exception):
    """A fast path ran, but its result is not the plain path's."""


def is_named(name: str | None) -> bool:
    """Whether the user chose the device. If so its failures are errors; if not, the work moves to a plainer path."""
    return name is not None and str(name).lower() != "auto"


def check_close(found: "Tensor", expected: "Tensor") -> None:
    """Raise a `MismatchError` unless the fast path's result differs from the plain path's by rounding alone."""
    found = found.detach().cpu().float()
    expected = expected.detach().cpu().float()
    finite = expected.isfinite()
    if not found.isfinite().equal(finite):
        raise MismatchError("its result is not finite where it should be")
    error = (found - expected)[finite].norm()
    if error > _TOLERANCE * expected[finite].norm():
        raise MismatchError("it gives a wrong result")


def cause_of(error: Exception) -> str:
    """One line of an error's message. CUDA's go on with advice on debugging."""
    lines = str(error).strip().splitlines()
    return lines[0].rstrip(".") if lines else type(error).__name__


def give_way(fast: str, cause: str, instead: str, required: bool) -> None:
    """Say that the path named `fast` failed and what is done `instead`; or raise, if the user `required` that path."""
    if required:
        raise StgcnError(f"{fast} cannot be used: {cause}")
    log.warning("%s cannot be used (%s); %s", fast, cause, instead)
