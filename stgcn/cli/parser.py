"""The commands and their options. Each option has the name of the Python argument that it sets."""

import argparse
from typing import Any, NoReturn

from stgcn.errors import UsageError


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see '{self.prog} --help')")


def seconds(text: str) -> float:
    from stgcn.datasets.table import parse_time

    return parse_time(text)


_SWITCH = {"action": "store_true"}
_OPTIONS: dict[str, tuple[str, dict[str, Any]]] = {
    "weights": ("a weights file or a run's folder (default: the 24 everyday actions)", {"metavar": "W"}),
    "people": ("the most people to follow at once (default: 4)", {"type": int, "metavar": "N"}),
    "labels": ("consider only these classes, separated by commas", {"action": "append", "metavar": "A,B"}),
    "json": ("print JSON, one object a line", _SWITCH),
    "save": ("write the video with skeletons and labels; a folder for several", {"metavar": "OUT"}),
    "csv": ("write every video's segments to one CSV file", {"metavar": "FILE"}),
    "vtt": ("write segments as WebVTT subtitles; a folder for several", {"metavar": "OUT"}),
    "keypoints": ("write keypoints as .npz; a folder for several", {"metavar": "OUT"}),
    "start": ("begin at this time, such as 65.2 or 1:05.2", {"type": seconds, "metavar": "TIME"}),
    "end": ("stop at this time", {"type": seconds, "metavar": "TIME"}),
    "speed": ("for slow motion: how many times faster it really was", {"type": float, "metavar": "X"}),
    "no-window": ("show nothing", _SWITCH),
    "record": ("record takes of this gesture into --output, for training", {"metavar": "LABEL"}),
    "takes": ("how many takes to record (default: 5)", {"type": int, "metavar": "N"}),
    "seconds": ("the length of a take (default: 3)", {"type": seconds, "metavar": "S"}),
    "config": ("a YAML file, or the name of one in configs/", {"metavar": "C"}),
    "epochs": ("passes over the data (default: from its size)", {"type": int, "metavar": "N"}),
    "seed": ("the random seed (default: 0)", {"type": int, "metavar": "N"}),
    "resume": ("continue the run in --output", _SWITCH),
    "for-video": ("turn a 3D dataset into weights that work on video", _SWITCH),
    "layout": ("the joints: a layout's name, a YAML file, or auto to infer bones", {"metavar": "L"}),
    "protocol": ("the split: xsub, xview or xset for NTU; fold1 to fold5 for SBU", {"metavar": "P"}),
    "exclude": ("a file that lists clips to leave out", {"metavar": "FILE"}),
    "splits": ("a folder with your own train.txt, val.txt and test.txt", {"metavar": "FOLDER"}),
    "overwrite": ("replace results that already exist", _SWITCH),
    "device": ("cpu, cuda, cuda:N or mps (default: the best there is)", {"metavar": "D"}),
    "pose": ("the pose back end (default: auto)", {"choices": ("auto", "litert", "torch", "mediapipe")}),
    "pose-model": ("a folder or .task bundle of BlazePose models", {"metavar": "PATH"}),
}
_POSE = "device pose pose-model"
_READING = f"layout protocol exclude splits people {_POSE}"
_DATA = "a preprocessed dataset, or anything that preprocess takes"


def build() -> argparse.ArgumentParser:
    parser = _Parser(prog="stgcn", description="Tells what people in a video are doing.")
    parser.add_argument("--version", action="store_true", default=argparse.SUPPRESS, help="print the version")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    def command(name: str, about: str, options: str, *own: tuple[str, str, dict[str, Any]]) -> None:
        sub = commands.add_parser(name, help=about, description=about, argument_default=argparse.SUPPRESS)
        for flag, text, settings in (*own, *((f"--{option}", *_OPTIONS[option]) for option in options.split())):
            sub.add_argument(flag, help=text, **settings)

    command("demo", "label the bundled clip, and write an annotated video", f"weights json save overwrite {_POSE}")
    command(
        "classify",
        "label video files",
        f"weights people labels json save csv vtt keypoints start end speed overwrite {_POSE}",
        ("inputs", "video files, or folders of them", {"nargs": "+", "metavar": "VIDEO|FOLDER"}),
    )
    command(
        "webcam",
        "label people live, or record takes of a new gesture",
        f"weights people labels json save no-window record takes seconds overwrite {_POSE}",
        (
            "source",
            "a camera's index (default: 0), a stream's URL, or a file",
            {"nargs": "?", "metavar": "CAMERA|URL|FILE"},
        ),
        ("--output", "the folder for recorded takes", {"metavar": "FOLDER"}),
    )
    command(
        "preprocess",
        "read a dataset of skeletons or videos into a store",
        f"overwrite {_READING}",
        ("input", "a folder, archive, pickle, array or CSV", {"metavar": "INPUT"}),
        ("output", "the folder to make", {"metavar": "OUTPUT"}),
    )
    command(
        "train",
        "train a model",
        f"config weights epochs seed resume for-video {_READING}",
        ("data", _DATA, {"metavar": "DATA"}),
        ("--output", "the folder for this run", {"metavar": "RUN", "required": True}),
    )
    command(
        "evaluate",
        "score weights on a dataset's test split",
        f"json overwrite {_READING}",
        ("data", _DATA, {"metavar": "DATA"}),
        ("--weights", "a weights file; several make an ensemble", {"action": "extend", "nargs": "+", "metavar": "W"}),
        ("--output", "a folder for the confusion matrix and each clip's scores", {"metavar": "FOLDER"}),
    )
    command(
        "explain",
        "write a page that shows the learned graph, and what decided a video's label",
        f"weights people overwrite {_POSE}",
        ("video", "a video to explain", {"nargs": "?", "metavar": "VIDEO"}),
        ("--output", "the page to write", {"metavar": "PAGE.html", "required": True}),
    )
    command(
        "export",
        "write the model as ONNX",
        "weights overwrite",
        ("output", "the file to write", {"metavar": "MODEL.onnx"}),
    )
    return parser
