"""What a dataset's reader hands to the store."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from stgcn.errors import InputError, StgcnError
from stgcn.skeleton.sequence import Skeletons
from stgcn.tracks.recording import Tracks

NO_ID = 0
"""In place of a person's id, where nobody is seen."""


@dataclass(frozen=True, eq=False)
class Recording:
    """An untrimmed video or file of keypoints. It is stored whole, beside the clips that are cut from it."""

    name: str
    tracks: Tracks


@dataclass(frozen=True)
class Stretch:
    """Where in a recording a row of a table lies. Times are in seconds."""

    recording: Recording
    start: float
    end: float
    person: int
    """The id of whoever it is about, or `NO_ID`."""
    is_named: bool
    """Whether the row said who that is. If not, it is about whoever is the main person then."""


@dataclass
class Clip:
    name: str
    label: str | None
    skeletons: Skeletons
    split: str = ""
    group: str = ""
    """A performer or a recording. Its clips are never divided between training and validation."""
    weight: float = 1.0
    file: str = ""
    """The path of the file that it comes from, if a list of clips may name it by that."""
    left_out: tuple[str, ...] = ()
    """What its source has and it lacks, such as "other people"."""
    stretch: Stretch | None = None


@dataclass(frozen=True)
class Skipped:
    """`failed` marks a file that should have been readable, as against one left out on purpose."""

    name: str
    reason: str
    failed: bool = False
    file: str = ""
    """As in `Clip`."""
    stretch: Stretch | None = None
    """Its time is then neither trained on nor scored."""


@dataclass
class Notes:
    """What a reader made of its input, in lines for the user. It may add to them until its last clip is read."""

    used: list[str] = field(default_factory=list)
    inferred: list[str] = field(default_factory=list)
    """What was worked out to be other than the plain default. Every verb shows these."""
    left_out: list[str] = field(default_factory=list)

    def add(self, line: str, is_inferred: bool) -> None:
        (self.inferred if is_inferred else self.used).append(line)


@dataclass
class Dataset:
    format: str
    """For people to read. Nothing depends on it."""
    clips: Iterable[Clip | Skipped]
    count: int | None = None
    """How many clips to expect, for the progress bar."""
    labels: Sequence[str] = ()
    """Fixes the order of the classes that it names."""
    protocol: str | None = None
    timed: bool = False
    """Whether it is footage, in which speed has meaning."""
    keeps_empty_clips: bool = False
    """A video in which we find nobody is our miss, so it must count in an evaluation."""
    has_neighbours: bool = False
    """Whether a clip's second person is merely whoever is nearest, who may have no part in the action."""
    partly_labelled: bool = False
    """Whether the time between a recording's stretches may show anything. Otherwise it is background."""
    has_given_rate: bool = False
    """Whether its frame rate is only the user's word. Its clips are the same ones at any rate."""
    files: Iterable[object] = ()
    """The entries that it is read from. All the others are named as left out."""
    keywords: frozenset[str] = frozenset()
    """The options that apply to it, beyond those that apply to every dataset. With `up`, its axes may be any."""
    notes: Notes = field(default_factory=Notes)


@contextmanager
def parsing(source: object, expected: str) -> Iterator[None]:
    """Content that breaks a reader's assumptions becomes an error that names the file."""
    try:
        yield
    except (StgcnError, PermissionError):
        raise
    except Exception as error:  # the libraries that parse for us raise every kind
        detail = str(error) or type(error).__name__
        raise InputError(source, f"truncated, or not {expected} ({detail:.80})") from None
