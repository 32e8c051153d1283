"""The commands and their options. Each option has the name of the Python argument that it sets."""

import argparse
from dataclasses import dataclass
from typing import Any, NoReturn

from stgcn.errors import UsageError
from stgcn.pose.options import BACK_ENDS


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see '{self.prog} --help')")


def size(text: str) -> object:
    """Checked here, since `train` would take a word for the network's size."""
    from stgcn.tracks.options import KeypointOptions

    return KeypointOptions(size=text).size  # type: ignore[arg-type]


def order(text: str) -> object:
    """Checked here, since `train` would take a number for the graph's order."""
    from stgcn.tracks.options import KeypointOptions

    return KeypointOptions(order=text).order


def seconds(text: str) -> float:
    """The type of an option that is a time. argparse puts this name in its message."""
    from stgcn.datasets.times import parse_time

    return parse_time(text)


def _value(metavar: str, help: str, **settings: Any) -> dict[str, Any]:
    return {"metavar": metavar, "help": help, **settings}


def _switch(help: str) -> dict[str, Any]:
    return {"action": "store_true", "help": help}


# What `add_argument` is told about each option that means the same in every command.
_OPTIONS = {
    # Recognising
    "weights": _value("W", "a weights file or a run's folder (default: the 36 everyday actions)"),
    "labels": _value("A,B", "consider only these classes, separated by commas", action="append"),
    "threshold": _value(
        "X", "the score, 0 to 1, under which the label is unknown (default: the weights' own)", type=float
    ),
    "start": _value("TIME", "begin at this time, such as 65.2 or 1:05.2", type=seconds),
    "end": _value("TIME", "stop at this time", type=seconds),
    "speed": _value("X", "for slow motion: how many times faster it really was", type=float),
    # Results
    "json": _switch("print JSON, one object a line"),
    "save": _value("OUT", "write the video with skeletons and labels; a folder for several"),
    "csv": _value("FILE", "write every video's segments to one CSV file"),
    "summary": _value("FILE", "write each person's time, bouts and repetitions of each action to a CSV file"),
    "embeddings": _value("FILE", "write a vector for each person and each segment to one .npz file"),
    "vtt": _value("OUT", "write segments as WebVTT subtitles; a folder for several"),
    "keypoints": _value("OUT", "write keypoints as .npz; a folder for several"),
    "overwrite": _switch("replace results that already exist"),
    # The live view
    "no-window": _switch("show nothing"),
    "record": _value("LABEL", "record takes of this gesture into --output, for training"),
    "takes": _value("N", "how many takes to record (default: 5)", type=int),
    "seconds": _value("S", "the length of a take (default: 3)", type=seconds),
    # Alerts
    "alert": _value("A,B", "print only a line for each occurrence of these labels", action="append"),
    "hold": _value("S", "the seconds that a label must last to give an alert (default: 0.3)", type=seconds),
    "cooldown": _value("S", "the seconds without a label before a person's next alert (default: 3)", type=seconds),
    "clips": _value("FOLDER", "save the seconds before and after each alert here"),
    # Training
    "config": _value("C", "a YAML file, or the name of one in configs/"),
    "add": _switch("keep every label of the starting weights, and add the new ones"),
    "epochs": _value("N", "passes over the data (default: from its size)", type=int),
    "seed": _value("N", "the random seed (default: 0)", type=int),
    "resume": _switch("continue the run in --output"),
    "for-video": _switch("turn a 3D dataset into weights that work on video"),
    # Reading a dataset
    "protocol": _value("P", "the split: xsub, xview or xset for NTU; fold1 to fold5 for SBU"),
    "exclude": _value("FILE", "a file that lists clips to leave out"),
    "splits": _value("FOLDER", "a folder with your own train.txt, val.txt and test.txt"),
    "encoding": _value("E", "that of a table or list which is not Unicode, such as cp1251 or gbk"),
    "partly-labelled": _switch("leave out the time between a recording's rows, rather than take it for background"),
    # Keypoints from other tools
    "layout": _value("L", "the joints: a layout's name, a YAML file, or auto to infer bones"),
    "fps": _value("N", "the frames a second of keypoints (default: 30), or of a table's frame numbers", type=float),
    "size": _value("WxH", "the picture's size, for keypoints that are fractions of it", type=size),
    "order": _value("AXES", "an array's axes, such as MTVC: T frames, M people, V joints, C channels", type=order),
    "channels": _value("C", "xy, xyc, xyz or xyzc, in which c is the confidence"),
    "up": _value("AXIS", "which way is up: x, y, z, minus_x, minus_y or minus_z"),
    # Estimating poses
    "people": _value("N", "the most people to follow at once (default: 4)", type=int),
    "device": _value("D", "cpu, cuda, cuda:N or mps (default: the best there is)"),
    "pose": {"choices": BACK_ENDS, "help": "the pose back end (default: auto)"},
    "pose-model": _value("PATH", "a folder or .task bundle of BlazePose models"),
}
_LABELLING = "weights people labels threshold"
_POSE = "device pose pose-model"
_KEYPOINTS = "layout fps size order channels up"
_READING = f"protocol exclude splits encoding partly-labelled {_KEYPOINTS} people {_POSE}"
_DATA = _value("DATA", "a preprocessed dataset, or anything that preprocess takes")


@dataclass(frozen=True)
class _Command:
    about: str
    own: dict[str, dict[str, Any]]
    """Its positional arguments, and the options whose meaning is its own."""
    shared: str
    """Names from `_OPTIONS`."""


_COMMANDS = {
    "demo": _Command(
        "label the bundled clip, and write an annotated video",
        own={},
        shared=f"weights json save overwrite {_POSE}",
    ),
    "classify": _Command(
        "label video files",
        own={"inputs": _value("VIDEO|FOLDER", "video files, or folders of them", nargs="+")},
        shared=f"{_LABELLING} json save csv summary embeddings vtt keypoints start end speed overwrite {_POSE}",
    ),
    "webcam": _Command(
        "label people live, watch for an action, or record takes of a new gesture",
        own={
            "source": _value("CAMERA|URL|FILE", "a camera's index (default: 0), a stream's URL, or a file", nargs="?"),
            "--output": _value("FOLDER", "the folder for recorded takes"),
        },
        shared=f"{_LABELLING} json save no-window alert hold cooldown clips record takes seconds overwrite {_POSE}",
    ),
    "preprocess": _Command(
        "read a dataset of skeletons or videos into a store",
        own={
            "input": _value("INPUT", "a folder, archive, pickle, array or CSV"),
            "output": _value("OUTPUT", "the folder to make"),
        },
        shared=f"overwrite {_READING}",
    ),
    "train": _Command(
        "train a model",
        own={"data": _DATA, "--output": _value("RUN", "the folder for this run", required=True)},
        shared=f"config weights add epochs seed resume for-video {_READING}",
    ),
    "evaluate": _Command(
        "score weights on a dataset's test split",
        own={
            "data": _DATA,
            "--weights": _value("W", "a weights file; several make an ensemble", action="extend", nargs="+"),
            "--output": _value("FOLDER", "a folder for the confusion matrix and each clip's scores"),
        },
        shared=f"threshold json overwrite {_READING}",
    ),
    "explain": _Command(
        "write a page that shows the learned graph, and what decided a video's label",
        own={
            "video": _value("VIDEO", "a video to explain", nargs="?"),
            "--output": _value("PAGE.html", "the page to write", required=True),
        },
        shared=f"weights people overwrite {_POSE}",
    ),
    "review": _Command(
        "write a page in which timelines are corrected, and saved as a table for train",
        own={
            "inputs": _value("VIDEO|FOLDER", "video files, or folders of them", nargs="+"),
            "--output": _value("PAGE.html", "the page; a folder beside it gets a copy of each video", required=True),
            "--csv": _value("LABELS", "a table of labels to start from, in place of our prediction"),
        },
        shared=f"weights people encoding overwrite {_POSE}",
    ),
    "export": _Command(
        "write the model as ONNX",
        own={"output": _value("MODEL.onnx", "the file to write")},
        shared="weights overwrite",
    ),
}


def build() -> argparse.ArgumentParser:
    """An option that is not given is left out of the result, so that the verb's own default holds."""
    parser = _Parser(prog="stgcn", description="Tells what people in a video are doing.")
    parser.add_argument("--version", action="store_true", default=argparse.SUPPRESS, help="print the version")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, command in _COMMANDS.items():
        subparser = subparsers.add_parser(
            name, help=command.about, description=command.about, argument_default=argparse.SUPPRESS
        )
        for argument, settings in command.own.items():
            subparser.add_argument(argument, **settings)
        for option in command.shared.split():
            subparser.add_argument(f"--{option}", **_OPTIONS[option])
    return parser
