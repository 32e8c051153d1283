"""What an entry in the table of labels can say. The table itself is in `labels.py`."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field

from stgcn.labels import UNKNOWN
from tools.corpus import finders
from tools.corpus.finders import Finder
from tools.corpus.trials import Trial

LAST = 100
"""A `draw_order` orders the work, and so fixes the clips' numbers and random draws. A new entry can leave it out."""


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
    draw_order: int = LAST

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
    draw_order: int = LAST


@dataclass(frozen=True)
class Action:
    """Something that people are recorded doing."""

    name: str
    _: KW_ONLY
    recorded: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For each labelled dataset that shows it, that dataset's names for it."""
    segments: Mapping[str, Finder] = field(default_factory=dict)
    """For each exercise of the divided routines that shows it, how to find it in the segment."""

    @property
    def label(self) -> str:
        return self.name

    @property
    def kind(self) -> str:
        return ""


@dataclass(frozen=True, kw_only=True)
class Label(Action):
    """An answer that the default weights can give."""

    share: float = 1.0
    """Of the training batches, relative to the other labels."""
    salience: float = 1.0
    """How much a second of it counts towards a clip's label: a kick outweighs the walk up to it."""
    repeats: bool = False
    """Whether repetitions are counted. A recording of only one is played to and fro."""
    mocap: Sequence[Search] = ()
    synthetic: int = 0
    """How many clips to make from joint angles, with the `Inventor`'s method of the same name."""
    grafts: Grafts = Grafts(0)
    footage: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For each set of real videos that shows it, that set's names for it. The weights are validated on these."""


@dataclass(frozen=True, kw_only=True)
class Kind(Action):
    """An action without a label of its own, which is trained as `unknown`."""

    described_as: str | None = None
    """A regular expression for the descriptions of its motion capture trials."""
    find: Finder = finders.activity
    lends_arms: bool = False
    """Whether its arms may be grafted on to other actions."""

    @property
    def label(self) -> str:
        return UNKNOWN

    @property
    def kind(self) -> str:
        return self.name
