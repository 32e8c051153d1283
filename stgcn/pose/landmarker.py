"""Google's own `PoseLandmarker` as a back end: the reference that ours is held to."""

import io
import zipfile
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as tflite

from stgcn.errors import StgcnError
from stgcn.pose.blazepose import LAYOUT
from stgcn.pose.flatbuffer import pack, table, unpack
from stgcn.pose.litert import native_logs_hidden
from stgcn.pose.models import PoseModels
from stgcn.pose.source import FrameByFrame
from stgcn.video.frame import Frame

_RELEASES_WITHOUT_METRICS = ("0.10.30", "0.10.31", "0.10.32", "0.10.33")
_METADATA = b"TFLITE_METADATA"


class LandmarkerTracker(FrameByFrame):
    def __init__(self, models: PoseModels, people: int) -> None:
        super().__init__(LAYOUT, self._poses)
        self._landmarker = landmarker(models, people)
        self._milliseconds = -1

    def _poses(self, frame: Frame) -> list[np.ndarray]:
        self._milliseconds = max(self._milliseconds + 1, round(frame.time * 1000))  # they must rise
        height, width = frame.image.shape[:2]
        return [
            np.array([(mark.x * width, mark.y * height, mark.visibility) for mark in person], np.float32)
            for person in detect(self._landmarker, frame.image, self._milliseconds).pose_landmarks
        ]

    def close(self) -> None:
        self._landmarker.close()


def landmarker(models: PoseModels, people: int) -> Any:
    """A `PoseLandmarker` in video mode, to be closed after use."""
    try:
        import mediapipe
        from mediapipe.tasks.python import BaseOptions, vision
    except ImportError:
        raise StgcnError("--pose mediapipe needs that extra: pip install 'mediapipe>=0.10.30,<=0.10.33'") from None
    if mediapipe.__version__ not in _RELEASES_WITHOUT_METRICS:
        wanted = _RELEASES_WITHOUT_METRICS[-1]
        raise StgcnError(f"mediapipe {mediapipe.__version__} may send usage metrics; install {wanted}")
    bundle = io.BytesIO()
    with zipfile.ZipFile(bundle, "w") as archive:
        archive.writestr("pose_detector.tflite", _with_normalisation(models.detector, mean=127.5, std=127.5))
        archive.writestr("pose_landmarks_detector.tflite", _with_normalisation(models.landmarks, mean=0.0, std=255.0))
    base = BaseOptions(model_asset_buffer=bundle.getvalue())
    options = vision.PoseLandmarkerOptions(base, vision.RunningMode.VIDEO, people)
    with native_logs_hidden():
        return vision.PoseLandmarker.create_from_options(options)


def detect(pose_landmarker: Any, image: np.ndarray, milliseconds: int) -> Any:
    """Its result for an RGB image."""
    import mediapipe

    return pose_landmarker.detect_for_video(mediapipe.Image(mediapipe.ImageFormat.SRGB, image), milliseconds)


def _with_normalisation(content: bytes, mean: float, std: float) -> bytes:
    """`PoseLandmarker` reads how to scale pixels from metadata that the bare model files lack."""
    from mediapipe.tasks.metadata import metadata_schema_py_generated as schema

    model = unpack(content)
    options = table(schema.NormalizationOptionsT, mean=[mean], std=[std])
    unit = table(schema.ProcessUnitT, optionsType=schema.ProcessUnitOptions.NormalizationOptions, options=options)
    inputs = [table(schema.TensorMetadataT, processUnits=[unit])]
    outputs = [schema.TensorMetadataT() for _ in model.subgraphs[0].outputs]
    graph = table(schema.SubGraphMetadataT, inputTensorMetadata=inputs, outputTensorMetadata=outputs)
    builder = flatbuffers.Builder(1024)
    builder.Finish(table(schema.ModelMetadataT, subgraphMetadata=[graph]).Pack(builder), b"M001")

    model.buffers.append(table(tflite.BufferT, data=np.frombuffer(builder.Output(), np.uint8)))
    model.metadata = [entry for entry in model.metadata or [] if entry.name != _METADATA]
    model.metadata.append(table(tflite.MetadataT, name=_METADATA, buffer=len(model.buffers) - 1))
    return pack(model)
