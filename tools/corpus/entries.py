"""What an entry in a table of actions can say. The tables are in `labels.py` and `kinds.py`."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from enum import Enum, auto

from tools.corpus import finders
from tools.corpus.finders import Finder
from tools.corpus.trials import Trial


class Role(Enum):
    """What a label is to a clip in which several are seen. Each role's salience is fitted."""

    POSTURE = auto()
    """What people do between actions."""
    GAIT = auto()
    """How they get to where they do them."""
    ACTIVITY = auto()
    EVENT = auto()
    """Over in about a second."""


@dataclass(frozen=True)
class Search:
    """Which motion capture trials to look in, by regular expressions, and how to `find` the action in them."""

    find: Finder
    _: KW_ONLY
    says: str = ""
    """Look in the trials that say this; by default, in all."""
    unless: str | None = None
    """But not in those whose description also has this."""
    always: str | None = None
    """Look in the trials that say this, whatever else they say."""

    def covers(self, trial: Trial) -> bool:
        if self.always and trial.says(self.always):
            return True
        if self.unless and trial.described_as(self.unless):
            return False
        return trial.says(self.says)


@dataclass(frozen=True)
class Grafts:
    """How many clips to make by giving this action somebody else's arms."""

    count: int
    _: KW_ONLY
    still_arms: bool = False
    """Whether the arms hold still in all of them, rather than in half."""


@dataclass(frozen=True)
class Action:
    """Something that people are recorded doing."""

    name: str
    _: KW_ONLY
    recorded: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For each labelled dataset that shows it, that dataset's names for it."""
    segments: Mapping[str, Finder] = field(default_factory=dict)
    """For each exercise of the divided routines that shows it, how to find it in the segment."""
    synthetic: int = 0
    """How many clips to make from joint angles, with the `Inventor`'s method of the same name."""
    footage: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For each set of real videos that shows it, that set's names for it."""
    repeats: bool = False
    """Whether repetitions are counted. A recording of only one is played to and fro."""


@dataclass(frozen=True, kw_only=True)
class Label(Action):
    """An answer that the default weights can give."""

    share: float = 1.0
    """Of the training batches, relative to the other labels."""
    role: Role = Role.ACTIVITY
    mocap: Sequence[Search] = ()
    grafts: Grafts = Grafts(0)
    resembled_by: str | None = None
    """A regular expression for classes of real video that may or may not be this: neither trained on nor scored."""


@dataclass(frozen=True, kw_only=True)
class Kind(Action):
    """An action without a label. It is a class of its own in training, and is answered as `unknown`."""

    described_as: str | None = None
    """A regular expression for the descriptions of its motion capture trials."""
    find: Finder = finders.activity
    lends_arms: bool = False
    """Whether its arms may be grafted on to other actions."""
