"""Reading one file of labels, whichever kind it is: our table, an export of BORIS, or ELAN's `.eaf`."""

from pathlib import Path

from stgcn.datasets.boris import is_boris_export, read_boris
from stgcn.datasets.clips import Notes
from stgcn.datasets.elan import is_elan_file, read_elan
from stgcn.datasets.media import MediaFinder
from stgcn.datasets.table import Excerpt, FrameRate, read_table
from stgcn.errors import InputError
from stgcn.skeleton.sequence import RATE
from stgcn.text_files import ENCODING_ADVICE, read_text


def read_labels(
    path: Path,
    encoding: str | None = None,
    frame_rate: FrameRate = lambda video: RATE,
    notes: Notes | None = None,
    *,
    media: MediaFinder | None = None,
) -> list[Excerpt]:
    """The excerpts that the file labels, which may be none. The first arguments are those of `read_table`.

    `media` finds the videos that an annotation file names. By default it searches the file's own folder.
    """
    if not path.is_file():
        raise InputError(path, "no such file")
    notes = notes or Notes()
    media = media or MediaFinder(path.parent)
    text = read_text(path, encoding, ENCODING_ADVICE)
    if is_elan_file(path):
        return read_elan(text, path, media, notes)
    if is_boris_export(text):
        return read_boris(text, path, media, notes)
    return read_table(path, encoding, frame_rate, notes)
