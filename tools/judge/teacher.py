"""Where the people are in a picture, by a detector that is far too slow to ship: DETR (Carion et al. 2020)."""

from functools import cache
from typing import Any

import cv2
import numpy as np
import torch

_MODEL = "facebook/detr-resnet-50"
_LONGER_SIDE = 480  # pixels
_MEAN = np.array([0.485, 0.456, 0.406], np.float32)  # ImageNet's
_DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)
_LEAST_SCORE = 0.3


@cache
def _detector() -> Any:
    from transformers import DetrForObjectDetection

    torch.set_num_threads(1)
    return DetrForObjectDetection.from_pretrained(_MODEL).eval()


def people_in(image: np.ndarray) -> np.ndarray:
    """(people, 5): each box's left, top, right and bottom in the RGB image's pixels, and its score."""
    height, width = image.shape[:2]
    zoom = _LONGER_SIDE / max(height, width)
    pixels = cv2.resize(image, None, fx=zoom, fy=zoom).astype(np.float32) / 255
    batch = torch.tensor((pixels - _MEAN) / _DEVIATION).permute(2, 0, 1)[None]
    with torch.inference_mode():
        found = _detector()(pixel_values=batch)

    scores = found.logits[0].softmax(-1)[:, _detector().config.label2id["person"]].numpy()
    centres, sizes = np.split(found.pred_boxes[0].numpy() * (width, height, width, height), 2, axis=1)
    boxes = np.column_stack([centres - sizes / 2, centres + sizes / 2, scores])
    return boxes[scores >= _LEAST_SCORE]
