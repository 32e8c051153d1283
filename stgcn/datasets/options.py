"""The options that say how a dataset is read, as one value."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Unpack

from stgcn.errors import UsageError, check_keywords
from stgcn.files import PathLike
from stgcn.pose.options import PoseKeywords, PoseOptions
from stgcn.tracks.options import KeypointKeywords, KeypointOptions


class ReadKeywords(PoseKeywords, KeypointKeywords, total=False):
    """`ReadOptions`, as the verbs take them."""

    protocol: str | None
    exclude: PathLike | None
    splits: PathLike | None
    encoding: str | None
    partly_labelled: bool
    usual_protocol: str | None


@dataclass(frozen=True)
class ReadOptions:
    """Made by `from_keywords`. With none, everything follows from the data."""

    pose: PoseOptions = field(default_factory=PoseOptions)
    """For videos."""
    keypoints: KeypointOptions = field(default_factory=KeypointOptions)
    """For keypoints, where their files do not say."""
    protocol: str | None = None
    """Which of a benchmark's ways to split it."""
    exclude: PathLike | None = None
    """A file that lists clips to leave out."""
    splits: PathLike | None = None
    """A folder of lists that replace the dataset's own splits."""
    encoding: str | None = None
    """That of a table of labels and of the lists."""
    partly_labelled: bool = False
    """The time between a recording's rows is left out, rather than taken for background."""
    usual_protocol: str | None = None
    """Taken where no `protocol` is given and the dataset has it."""
    given: frozenset[str] = frozenset()
    """The keywords that were given, so that one which does not apply can be named."""

    @classmethod
    def from_keywords(cls, **keywords: Unpack[ReadKeywords]) -> "ReadOptions":
        """A keyword that is None counts as not given, and an unknown one is refused."""
        check_keywords(keywords, ReadKeywords.__annotations__)
        given: dict[str, Any] = {keyword: value for keyword, value in keywords.items() if value is not None}
        pose = _among(given, PoseKeywords.__annotations__)
        keypoints = _among(given, KeypointKeywords.__annotations__)
        own = _among(given, given.keys() - pose.keys() - keypoints.keys())
        return cls(PoseOptions(**pose), KeypointOptions(**keypoints), given=frozenset(given), **own)

    def protocol_among(self, choices: Iterable[str]) -> str:
        """The protocol asked for; by default the usual one if it is among `choices`, else the first."""
        known = {_protocol_key(name): name for name in choices}
        if not self.protocol:
            first = next(iter(known.values()))
            return known.get(_protocol_key(self.usual_protocol or ""), first)
        if _protocol_key(self.protocol) not in known:
            names = ", ".join(name for name in known.values() if name)
            advice = f"choose from {names}" if names else "it has only one way to be split"
            raise UsageError(f"this dataset has no protocol '{self.protocol}'; {advice}")
        return known[_protocol_key(self.protocol)]


def flag(keyword: str) -> str:
    """A keyword as the command line spells it."""
    return f"--{keyword.replace('_', '-')}"


def _among(values: Mapping[str, Any], keywords: Iterable[str]) -> dict[str, Any]:
    return {keyword: values[keyword] for keyword in keywords if keyword in values}


def _protocol_key(name: str) -> str:
    return str(name).lower().replace("-", "")
