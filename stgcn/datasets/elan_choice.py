"""Which of an ELAN file's tiers hold labels, and whose. The format does not say, so their names decide."""

import re
from dataclasses import dataclass

from stgcn.datasets.annotations import Performer, performer_named, person_named
from stgcn.datasets.elan_tiers import Tier

# Words in a tier's name, without a final s. The first kind outweighs the second.
_WORDS_FOR_NO_LABELS = set(
    "note comment remark description speech speaker spoken verbal utterance utt sentence word text tx transcript "
    "transcription translation ft orthography phonetic phoneme ipa morpheme "
    "phase modifier handedness confidence".split()
)
_WORDS_FOR_LABELS = set("action activity activitie behavior behaviour gesture label movement exercise sign".split())
_TYPES_OF_TEXT = ("speech", "transcription", "translation")  # `utterance` or `text` is often just a template's default


@dataclass(frozen=True)
class Role:
    """What is made of a tier."""

    tier: Tier
    performer: Performer
    is_text: bool
    """Speech, comments or details, and so no labels."""
    is_named_for_labels: bool
    has_values: bool

    @property
    def origin(self) -> str:
        """Tiers with the same origin may overlap: they are known to be labels, and to be of one performer."""
        if not self.is_named_for_labels or self.performer == Performer():
            return self.tier.name
        return self.performer.subject if self.performer.person is None else f"person {self.performer.person}"


def label_tiers(tiers: list[Tier]) -> list[Role]:
    """Those that give the labels. `tiers` has each after its parent."""
    roles: dict[str | None, Role] = {}
    for tier in tiers:
        roles[tier.name] = _role(tier, roles.get(tier.parent))
    # Even an empty tier counts here, or a recording without gestures would be labelled by its other tiers.
    with_a_named_tier = {role.performer for role in roles.values() if role.is_named_for_labels}

    chosen = []
    labelled: set[str | None] = set()  # the tiers that give labels, and those below them, which only add detail
    for role in roles.values():
        gives_way = role.performer in with_a_named_tier and not role.is_named_for_labels
        if role.tier.parent in labelled:
            labelled.add(role.tier.name)
        elif role.tier.annotations and not role.is_text and not gives_way:
            chosen.append(role)
            if role.has_values:
                labelled.add(role.tier.name)
    return chosen


def _role(tier: Tier, parent: Role | None) -> Role:
    is_text, is_named_for_labels = _kind(tier, parent)
    has_values = any(annotation.value for annotation in tier.annotations)
    return Role(tier, _performer(tier, parent), is_text, is_named_for_labels, has_values)


def _kind(tier: Tier, parent: Role | None) -> tuple[bool, bool]:
    """Whether it holds text, and whether it is named for labels."""
    words = _words(tier.name)
    if words & _WORDS_FOR_NO_LABELS:
        return True, False
    if (words | _words(tier.linguistic_type)) & _WORDS_FOR_LABELS:
        return False, True
    if parent is None:
        return tier.linguistic_type.lower() in _TYPES_OF_TEXT, False
    return parent.is_text, parent.is_named_for_labels and not parent.has_values


def _performer(tier: Tier, parent: Role | None) -> Performer:
    performer = performer_named(tier.participant)
    if parent and tier.participant in ("", parent.tier.participant):
        performer = parent.performer
    person = person_named(tier.name.strip())
    return performer if person is None else performer._replace(person=person)


def _words(name: str) -> set[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    return {word.removesuffix("s") for word in re.findall(r"[^\W\d_]+", spaced)}
