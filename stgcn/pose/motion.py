"""What the picture says about motion, at a small part of the cost of estimating a pose."""

import cv2
import numpy as np

from stgcn.pose.blazepose import LAYOUT, Pose, Square

THUMBNAIL_SIDE = 96
"""Pixels along the longer side of the pictures in which motion is measured."""

# Change, in a smaller one of the body's crop.
_SMALL_SIDE = 32  # pixels
_CHANGED = 10  # grey levels
_FEWEST_CHANGED = 3  # pixels

# Optical flow.
_GRID_STEP = 6  # pixels between the points to which the camera's motion is fitted
_WITH_THE_CAMERA = 0.7  # pixels: the most by which a point of the background strays from the camera's motion
_OWN_MOTION = 0.4  # pixels, that...
_MOVING_SHARE = 0.2  # ...this share of the body must have gone against the background
_LIMBS = np.array([bone for bone in LAYOUT.bones if not set(bone) & set(LAYOUT.anatomy.face)])

_BLOB_KERNEL = np.ones((5, 3), np.uint8)  # joins the moving edges of one body, which is taller than wide
_SHORTEST_BLOB = 8  # pixels
_LARGEST_BLOB = 0.5  # of the picture


def grey_thumbnail(samples: np.ndarray) -> np.ndarray:
    """Half as wide and high. Averaging four samples of a picture is far cheaper than averaging all its pixels."""
    return cv2.resize(cv2.cvtColor(samples, cv2.COLOR_RGB2GRAY), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def thumbnail(image: np.ndarray, square: Square, side: int = _SMALL_SIDE) -> np.ndarray:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    size = 2 * side
    samples = cv2.warpAffine(image, square.to_image(size), (size, size), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return grey_thumbnail(samples)


def differ(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether two thumbnails of one square differ by more than noise."""
    return bool(np.count_nonzero(cv2.absdiff(first, second) > _CHANGED) >= _FEWEST_CHANGED)


def moves_by_itself(pose: Pose, image: np.ndarray, later: np.ndarray) -> bool:
    """Whether a body in `image` has moved against its surroundings in the `later` one, as furniture does not."""
    before, after = (thumbnail(one, pose.square, THUMBNAIL_SIDE) for one in (image, later))
    flow = _flow(before, after)
    joints = pose.keypoints[:, :2]
    points = np.concatenate([joints, joints[_LIMBS].mean(1)])
    height, width = image.shape[:2]
    in_view = points[((points >= 0) & (points < (width, height))).all(1)]
    in_crop = pose.square.in_crop(in_view, THUMBNAIL_SIDE)

    camera = _camera_motion(flow)
    with_the_camera = in_crop @ camera[:, :2].T + camera[:, 2]
    own = np.hypot(*(_carried(in_crop, flow) - with_the_camera).T)
    return bool(np.count_nonzero(own > _OWN_MOTION) > _MOVING_SHARE * len(own))


def steadied(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """The thumbnail `before`, as the camera would have seen it from where it is in `after`."""
    if min(before.shape) < 2 * _GRID_STEP:
        return before
    camera = _camera_motion(_flow(before, after))
    return cv2.warpAffine(before, camera, before.shape[::-1], after.copy(), borderMode=cv2.BORDER_TRANSPARENT)


def largest_blob(moving: np.ndarray) -> tuple[int, int, int, int] | None:
    """The left, top, width and height of the largest patch in a mask, if that could be a body."""
    _, _, statistics, _ = cv2.connectedComponentsWithStats(cv2.dilate(moving.astype(np.uint8), _BLOB_KERNEL))
    blobs = statistics[1:]  # the first is the background
    if not len(blobs):
        return None
    left, top, width, height, _ = blobs[blobs[:, cv2.CC_STAT_AREA].argmax()].tolist()
    if max(width, height) <= _SHORTEST_BLOB or width * height > _LARGEST_BLOB * moving.size:
        return None
    return left, top, width, height


def _flow(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """(rows, columns, 2): how far each pixel has gone, for pictures of up to `THUMBNAIL_SIDE`."""
    rows, columns = before.shape
    # OpenCV crashes on long, thin pictures, so these are made square.
    first, second = (
        cv2.copyMakeBorder(one, 0, THUMBNAIL_SIDE - rows, 0, THUMBNAIL_SIDE - columns, cv2.BORDER_REPLICATE)
        for one in (before, after)
    )
    flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST).calc(first, second, np.empty(0))
    return flow[:rows, :columns]


def _carried(points: np.ndarray, flow: np.ndarray) -> np.ndarray:
    columns, rows = points.astype(int).clip(0, np.subtract(flow.shape[1::-1], 1)).T
    return points + flow[rows, columns]


def _camera_motion(flow: np.ndarray) -> np.ndarray:
    """(2, 3): the pan, turn and zoom that most of the picture follows."""
    rows, columns, _ = flow.shape
    first = _GRID_STEP // 2
    grid = np.mgrid[first:columns:_GRID_STEP, first:rows:_GRID_STEP].reshape(2, -1).T.astype(np.float32)
    camera, _ = cv2.estimateAffinePartial2D(grid, _carried(grid, flow), ransacReprojThreshold=_WITH_THE_CAMERA)
    return np.eye(2, 3) if camera is None else camera
