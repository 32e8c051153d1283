"""Google's own `PoseLandmarker` as a back end: the reference that ours is held to."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from stgcn.errors import StgcnError
from stgcn.pose.litert import native_logs_hidden
from stgcn.pose.models import PoseModels
from stgcn.skeleton.identities import Identities
from stgcn.video.reader import Frame

_RELEASES = [f"0.10.{patch}" for patch in range(30, 34)]


def _with_normalisation(model: bytes, mean: float, std: float) -> bytes:
    """`PoseLandmarker` reads how to scale pixels from metadata that the bare model files lack."""
    import flatbuffers
    from ai_edge_litert import schema_py_generated as tflite
    from mediapipe.tasks.metadata import metadata_schema_py_generated as schema

    from stgcn.pose.flatbuffer import pack, unpack

    def made(kind: Any, **fields: Any) -> Any:
        instance = kind()
        vars(instance).update(fields)
        return instance

    unpacked = unpack(model)
    options = made(schema.NormalizationOptionsT, mean=[mean], std=[std])
    unit = made(schema.ProcessUnitT, optionsType=schema.ProcessUnitOptions.NormalizationOptions, options=options)
    outputs = [schema.TensorMetadataT() for _ in unpacked.subgraphs[0].outputs]
    inputs = [made(schema.TensorMetadataT, processUnits=[unit])]
    graph = made(schema.SubGraphMetadataT, inputTensorMetadata=inputs, outputTensorMetadata=outputs)
    builder = flatbuffers.Builder(1024)
    builder.Finish(made(schema.ModelMetadataT, subgraphMetadata=[graph]).Pack(builder), b"M001")
    unpacked.buffers.append(made(tflite.BufferT, data=np.frombuffer(builder.Output(), np.uint8)))
    others = [entry for entry in unpacked.metadata or [] if entry.name != b"TFLITE_METADATA"]
    unpacked.metadata = [*others, made(tflite.MetadataT, name=b"TFLITE_METADATA", buffer=len(unpacked.buffers) - 1)]
    return pack(unpacked)


def landmarker(models: PoseModels, people: int) -> Any:
    """A `PoseLandmarker` in video mode, to be closed after use."""
    try:
        import mediapipe
        from mediapipe.tasks.python import BaseOptions, vision
    except ImportError:
        raise StgcnError("--pose mediapipe needs that extra: pip install 'mediapipe>=0.10.30,<=0.10.33'") from None
    if mediapipe.__version__ not in _RELEASES:
        raise StgcnError(f"mediapipe {mediapipe.__version__} may send usage metrics; install {_RELEASES[-1]}")
    bundle = io.BytesIO()
    with zipfile.ZipFile(bundle, "w") as archive:
        archive.writestr("pose_detector.tflite", _with_normalisation(models.detector, 127.5, 127.5))
        archive.writestr("pose_landmarks_detector.tflite", _with_normalisation(models.landmarks, 0.0, 255.0))
    base = BaseOptions(model_asset_buffer=bundle.getvalue())
    with native_logs_hidden():
        return vision.PoseLandmarker.create_from_options(
            vision.PoseLandmarkerOptions(base, vision.RunningMode.VIDEO, people)
        )


def detect(stock: Any, image: np.ndarray, milliseconds: int) -> Any:
    import mediapipe

    return stock.detect_for_video(mediapipe.Image(mediapipe.ImageFormat.SRGB, image), milliseconds)


class LandmarkerTracker:
    def __init__(self, models: PoseModels, people: int) -> None:
        self._landmarker, self._identities, self._stamp = landmarker(models, people), Identities(), -1

    def update(self, frame: Frame) -> dict[int, np.ndarray]:
        self._stamp = max(self._stamp + 1, round(frame.time * 1000))
        height, width = frame.image.shape[:2]
        poses = [
            np.array([(mark.x * width, mark.y * height, mark.visibility) for mark in person], np.float32)
            for person in detect(self._landmarker, frame.image, self._stamp).pose_landmarks
        ]
        return dict(zip(self._identities.assign(frame.time, poses, frame.image), poses))

    def trace_back(self, id: int, earlier: Iterable[tuple[Frame, dict[int, np.ndarray]]]) -> Iterator[np.ndarray]:
        """`PoseLandmarker` only goes forwards."""
        return iter(())

    def close(self) -> None:
        self._landmarker.close()
