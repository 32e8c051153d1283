"""A decoded frame, and how it becomes an upright RGB one when somebody looks at it."""

from functools import cached_property
from time import perf_counter

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from stgcn.errors import InputError
from stgcn.video.colour import to_rgb
from stgcn.video.frame import Frame
from stgcn.video.geometry import Canvas, Display


class Renderer:
    """Puts the decoded frames of the video called `name` on its canvas."""

    def __init__(self, name: str, canvas: Canvas) -> None:
        self.canvas = canvas
        self._name = name
        self._scaler = VideoReformatter()

    def render(self, decoded: av.VideoFrame, display: Display) -> np.ndarray:
        orientation = display.orientation
        width, height = self.canvas.fit(display.size_of(decoded))
        if orientation.transpose:
            width, height = height, width  # it is resized first, while it still lies on its side
        try:
            image = to_rgb(decoded, width, height, self._scaler)
        except av.FFmpegError as error:
            stored = f"{decoded.width}x{decoded.height} {decoded.format.name}"
            raise InputError(self._name, f"its {stored} frames cannot be converted to RGB: {error.strerror}") from None
        return self.canvas.letterbox(orientation.apply(image))


class Picture:
    """A decoded frame at `time` seconds. Converting it costs more than decoding it, so that waits for `frame`."""

    def __init__(self, time: float, decoded: av.VideoFrame, display: Display, renderer: Renderer) -> None:
        self.time = time
        self.captured = perf_counter()
        self._decoded = decoded
        self._display = display
        self._renderer = renderer

    @cached_property
    def frame(self) -> Frame:
        image = self._renderer.render(self._decoded, self._display)
        return Frame(self.time, image, self._renderer.canvas.scale, self.captured)
