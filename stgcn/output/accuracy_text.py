"""What `train` and `evaluate` measured, as text for a terminal. No figure says more than its clips can."""

from stgcn.text import table
from stgcn.training.evaluation import Evaluation
from stgcn.training.tally import Tally
from stgcn.training.trained import Trained


def trained_text(trained: Trained) -> str:
    if trained.validation is None:
        return str(trained.weights)
    return f"{trained.weights} (validation top-1 {trained.validation})"


def evaluation_text(evaluation: Evaluation) -> str:
    paragraphs = [_class_table(evaluation)]
    if evaluation.mistakes():
        paragraphs.append(_mistakes_table(evaluation))
    paragraphs.append("\n".join([_headline(evaluation), *_overlap_lines(evaluation)]))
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
    return f"{_clips(evaluation.clips)}: {', '.join(figures)}"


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
        lines.append(f"The other {_clips(rest.clips)}: top-1 {rest}")
    return lines


def _clips(count: int) -> str:
    return "1 clip" if count == 1 else f"{count} clips"
