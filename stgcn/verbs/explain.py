"""The `explain` verb: one self-contained page about a model and, if given one, a video."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from stgcn.files import PathLike, check_new, write_text
from stgcn.network.attribution import Attribution, attribute
from stgcn.output.explanation import explanation_page
from stgcn.timeline.moments import partners_of
from stgcn.timeline.results import Person, Result
from stgcn.tracks.options import KeypointKeywords
from stgcn.tracks.pairs import commonest, together
from stgcn.verbs.recognizer import Recognizer


@dataclass(frozen=True)
class Explanation:
    """`joints` gives each joint's share of the decision, the largest first; it is empty without a person."""

    page: Path
    result: Result | None
    joints: dict[str, float]


def explain(
    video: Any = None, *, output: PathLike, weights: PathLike | None = None, overwrite: bool = False, **options: Any
) -> Explanation:
    """Write the page `output`. `video` is anything that `Recognizer.classify` takes.

    `options` are those of `Recognizer` and, for keypoints, `KeypointOptions`.
    """
    about_keypoints = {name: options.pop(name) for name in KeypointKeywords.__annotations__ if name in options}
    video_file = video if isinstance(video, str | os.PathLike) else None
    page = check_new(output, overwrite, (weights, video_file))
    recognizer = Recognizer(weights, **options)
    result = None if video is None else recognizer.classify(video, **about_keypoints)
    attribution = _attribution(recognizer, result.main, result.people) if result and result.main else None
    write_text(page, explanation_page(recognizer.model, result, attribution))
    return Explanation(page, result, attribution.by_joint(recognizer.model.layout) if attribution else {})


def _attribution(recognizer: Recognizer, person: Person, everybody: list[Person]) -> Attribution:
    """For the person's best class, with the neighbour that the network saw beside them."""
    others = [other.skeletons for other in everybody if other is not person]
    partner = commonest(partners_of(recognizer.scorer, person.skeletons, others))
    best = next(iter(person.scores), recognizer.labels[0])
    clip = together(person.skeletons, others, partner)
    return attribute(recognizer.scorer, clip, recognizer.labels.index(best), recognizer.decider.importance)
