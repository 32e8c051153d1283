"""The options that say how poses are estimated, as one value."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, TypedDict

from stgcn.errors import UsageError, nearest
from stgcn.files import PathLike
from stgcn.limits import LIMITS, number

if TYPE_CHECKING:
    from stgcn.pose.source import PoseSource

BACK_ENDS = ("auto", "litert", "torch", "mediapipe")


class PoseKeywords(TypedDict, total=False):
    """`PoseOptions`, as every verb takes them."""

    people: int
    pose: "str | PoseSource"
    pose_model: PathLike | None
    device: str | None


@dataclass(frozen=True)
class PoseOptions:
    """Making one imports no pose or video library."""

    people: int = 4
    """The most to follow at once."""
    pose: "str | PoseSource" = "auto"
    """One of `BACK_ENDS`, or a source of your own."""
    pose_model: PathLike | None = None
    """A folder, `.task` bundle or wheel with BlazePose's models; by default they are fetched."""
    device: str | None = None
    """`cpu`, `cuda`, `cuda:N` or `mps`; by default the best there is."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "people", int(number(self.people, "--people", 1, LIMITS["bodies"])))
        if not hasattr(self.pose, "tracker") and self.pose not in BACK_ENDS:
            raise UsageError(f"unknown pose back end '{self.pose}'; {nearest(str(self.pose), BACK_ENDS)}")

    def source(self, many: bool = False) -> "PoseSource":
        """The estimator. `many` says that there are enough videos at once to fill a GPU's batches."""
        if not isinstance(self.pose, str):
            return self.pose
        from stgcn.pose.back_ends import back_end

        return back_end(self.pose, self.pose_model, self.device, many)
