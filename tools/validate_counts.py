"""How well repetitions are counted: python -m tools.validate_counts DATA [SECTION...]"""

import argparse
import csv
import tarfile
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import stgcn
from tools.markdown import print_table


def repcount(data: Path) -> None:
    """The counter was tuned on the table's first row, its third, and so on."""
    with TemporaryDirectory() as scratch, tarfile.open(data / "timelines/repcount.tar.xz") as archive:
        archive.extractall(scratch, filter="data")
        folder = Path(scratch, "repcount")
        rows = list(csv.DictReader((folder / "counts.csv").read_text().splitlines()))
        found = [stgcn.repetitions(np.load(folder / row["file"]), fps=row["fps"], layout="body13") for row in rows]

    groups = defaultdict(list)
    for number, (row, repetitions) in enumerate(zip(rows, found)):
        for group in ("held out", f"held out, {row['exercise']}") if number % 2 else ("tuned on",):
            groups[group].append((int(row["count"]), len(repetitions)))
    table = [("RepCount", "Within one", "Mean relative error")]
    for group, pairs in sorted(groups.items()):
        true, counted = np.array(pairs).T
        errors = np.abs(counted - true)
        table.append((group, f"{np.sum(errors <= 1)} of {len(pairs)}", f"{np.mean(errors / np.maximum(true, 1)):.2f}"))
    print_table(table)


def live(data: Path) -> None:
    """The highest count of anybody, in each everyday clip of an exercise: live, and from the file."""
    recognizer = stgcn.Recognizer()
    clips = sorted(data.glob("videos/labelled/*/*.mp4"))
    exercises = [clip for clip in clips if clip.parent.name in recognizer.model.description.counted]
    differences = []
    for clip in exercises:
        people = recognizer.classify(clip).people
        from_file = max((sum(part.repetitions or 0 for part in person.segments) for person in people), default=0)
        streamed = max((person.repetitions for frame in recognizer.stream(clip) for person in frame.people), default=0)
        differences.append(abs(streamed - from_file))
    print(f"live counts within one of the file's: {np.sum(np.array(differences) <= 1)} of {len(exercises)}")


def idle(data: Path) -> None:
    """Clips of no exercise, in which the motion alone should give no repetition."""
    for label in "walking", "running", "sitting_down", "falling":
        counts = [len(stgcn.repetitions(clip)) for clip in sorted(data.glob(f"videos/labelled/{label}/*.mp4"))]
        print(f"{label} clips with any: {np.count_nonzero(counts)} of {len(counts)}")


def main() -> None:
    sections = {section.__name__: section for section in (repcount, live, idle)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("sections", nargs="*", metavar="|".join(sections))
    arguments = parser.parse_args()
    for name in arguments.sections or sections:
        sections[name](arguments.data)


if __name__ == "__main__":
    main()
