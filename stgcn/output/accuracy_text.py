"""What `train` and `evaluate` measured, as text for a terminal. No figure says more than its clips can."""

from collections.abc import Sequence

from stgcn.labels import UNKNOWN
from stgcn.text import printable, some, table
from stgcn.timeline.agreement import OVERLAPS, Agreement
from stgcn.training.evaluation import Evaluation
from stgcn.training.lessons import ENOUGH_CLIPS, Lesson
from stgcn.training.tally import Tally, counted_clips
from stgcn.training.trained import Trained

_MOST_LESSONS = 30
_NEARLY_ALL = 0.9


def trained_text(trained: Trained) -> str:
    if trained.validation is None:
        return str(trained.weights)
    return f"{trained.weights} (validation top-1 {trained.validation})"


def lesson_lines(lessons: Sequence[Lesson]) -> list[str]:
    """One for each class; of many, only for those that need more clips."""
    if len(lessons) <= _MOST_LESSONS:
        return list(map(_lesson_text, lessons))
    weak = [lesson for lesson in lessons if lesson.needs_more_clips]
    lines = list(map(_lesson_text, weak[:_MOST_LESSONS]))
    return [f"Of the {len(lessons)} classes, {len(weak)} need more clips.", *lines]


def _lesson_text(lesson: Lesson) -> str:
    sentences = [f"{printable(lesson.label)}: {counted_clips(lesson.clips)}"]
    if lesson.checked:
        sentences.append(f"Right when left out of training: {lesson.checked}")
    else:
        sentences.append("None could be left out to check it")
    if lesson.mistaken_for:
        sentences.append(
            f"Confused with {some([f'{label} ({count})' for label, count in lesson.mistaken_for.items()], 3)}"
        )
    if lesson.resembles:
        sentences.append(f"It looks like {printable(lesson.resembles)}, so each may be taken for the other")

    if lesson.clips < ENOUGH_CLIPS:
        sentences.append(f"More clips are needed: {ENOUGH_CLIPS} or more, of several people if you can")
    elif lesson.needs_more_clips:
        sentences.append("More clips are needed")
    elif lesson.checked and lesson.checked.clips >= ENOUGH_CLIPS:
        sentences.append("That is enough for people and views like these")
    else:
        sentences.append("To tell whether that is enough, evaluate on more")
    return ". ".join(sentences) + "."


def evaluation_text(evaluation: Evaluation) -> str:
    paragraphs = [_class_table(evaluation)]
    if evaluation.mistakes():
        paragraphs.append(_mistakes_table(evaluation))
    paragraphs.append("\n".join([_headline(evaluation), *_closed_lines(evaluation), *_overlap_lines(evaluation)]))
    if evaluation.timeline:
        paragraphs += [_timeline_table(evaluation.timeline), _timeline_headline(evaluation.timeline)]
    return "\n\n".join(paragraphs)


def _class_table(evaluation: Evaluation) -> str:
    tallies = evaluation.class_tallies
    rows = [(name, tally.clips, tally.right, tally.percentage or "") for name, tally in tallies.items()]
    has_percentages = any(tally.percentage for tally in tallies.values())
    return table(("class", "clips", "right", "top-1" if has_percentages else ""), rows)


def _mistakes_table(evaluation: Evaluation) -> str:
    rows = [(one["clip"], one["label"], one["predicted"], f"{one['score']:.2f}") for one in evaluation.mistakes()]
    return table(("most confident mistakes", "label", "predicted", "score"), rows)


def _headline(evaluation: Evaluation) -> str:
    figures = [f"top-1 {Tally.of(evaluation.correct)}"]
    if len(evaluation.labels) > 5:
        figures.append(f"top-5 {Tally.of(evaluation.in_top5)}")
    if all(tally.percentage for tally in evaluation.class_tallies.values()):
        figures.append(f"mean over classes {evaluation.class_mean:.1%}")
    return f"{counted_clips(evaluation.clips)}: {', '.join(figures)}"


def _closed_lines(evaluation: Evaluation) -> list[str]:
    if not evaluation.too_unsure:
        return []
    return [f"Each clip was given its best class. `classify` would call {evaluation.too_unsure} of them unknown."]


def _timeline_table(timeline: Agreement) -> str:
    rows = []
    for label, figures in timeline.per_class().items():
        frames = "" if figures["frame_accuracy"] is None else f"{figures['frame_accuracy']:.2f}"
        f1s = [f"{figures[f'f1_{overlap}']:.2f}" if label != UNKNOWN else "" for overlap in OVERLAPS]
        rows.append((label, figures.get("segments", ""), figures.get("predicted", ""), frames, *f1s))
    return table(
        ("in whole recordings", "segments", "predicted", "frames", *(f"F1@{overlap}" for overlap in OVERLAPS)), rows
    )


def _timeline_headline(timeline: Agreement) -> str:
    f1s = ", ".join(f"{timeline.f1(overlap):.2f}" for overlap in OVERLAPS)
    overlaps = ", ".join(map(str, OVERLAPS))
    frames = f"frame accuracy {timeline.frame_accuracy:.1%}, kappa {timeline.kappa:.2f}"
    headline = f"Timelines: {frames}, segment F1 {f1s} at {overlaps}% overlap"
    if timeline.scored_share > _NEARLY_ALL:
        return headline
    caveat = "so the figures miss false alarms in the rest, and segments that run on into it"
    return f"{headline}\nOnly {timeline.scored_share:.0%} of the time is scored, {caveat}."


def _overlap_lines(evaluation: Evaluation) -> list[str]:
    lines = []
    if evaluation.trained_on.any():
        lines.append(f"The weights were trained on {evaluation.trained_on.sum()} of these.")
    if evaluation.copied.any():
        lines.append(f"The training split has copies of {evaluation.copied.sum()} of these.")
    rest = evaluation.not_in_training
    if rest.clips == 0:
        lines.append("So the figures say nothing about new clips: evaluate on others, or keep some in a test split.")
    elif lines:
        lines.append(f"The other {counted_clips(rest.clips)}: top-1 {rest}")
    return lines
