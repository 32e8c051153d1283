"""What `train` and `evaluate` measured, as text for a terminal."""

from stgcn.text import table
from stgcn.training.evaluation import Evaluation
from stgcn.training.trained import Trained


def trained_text(trained: Trained) -> str:
    validated = "" if trained.validation_top1 is None else f" (validation top-1 {trained.validation_top1:.1%})"
    return f"{trained.weights}{validated}"


def evaluation_text(evaluation: Evaluation) -> str:
    figures = evaluation.to_dict()
    rows = [(name, one["clips"], f"{one['top1']:.1%}") for name, one in figures["per_class"].items()]
    lines = [table(("class", "clips", "top-1"), rows), ""]
    mistakes = [(one["clip"], one["label"], one["predicted"], f"{one['score']:.0%}") for one in figures["mistakes"]]
    if mistakes:
        lines += [table(("most confident mistakes", "label", "predicted", "score"), mistakes), ""]
    lines.append(
        "{clips} clips: top-1 {top1:.1%}, top-5 {top5:.1%}, mean over classes {class_mean:.1%}".format(**figures)
    )
    if fresh := figures.get("not_in_training"):
        lines.append("{clips} that are not also in the training split: top-1 {top1:.1%}".format(**fresh))
    return "\n".join(lines)
