"""The `demo` verb."""

import logging
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from stgcn.figure.clip import DEMO, draw_clip
from stgcn.files import PathLike, check_writable, unused
from stgcn.timeline.results import Result
from stgcn.verbs.classify import classify

log = logging.getLogger(__name__)
_SECONDS = 7.0


def demo(save: PathLike | None = None, **options: Any) -> Result:
    """Label the bundled clip, which the package draws, and `save` it annotated. `options` are those of `classify`."""
    target = Path(save) if save else unused(Path("stgcn-demo.mp4"))
    check_writable(target)
    log.info("The demo clip is drawn by stgcn's own code; it is not real footage")
    with TemporaryDirectory() as scratch:
        clip = draw_clip(Path(scratch) / "demo.mp4", DEMO, _SECONDS)
        (result,) = classify(clip, save=target, **options)
    log.info(f"The annotated video is {target.absolute()}")
    return replace(result, source="demo")
