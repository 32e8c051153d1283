"""What the picture says about motion, at a small part of the cost of estimating a pose."""

import cv2
import numpy as np

from stgcn.pose.blazepose import LAYOUT, Pose, Square

THUMBNAIL_SIDE = 96
"""Pixels along the longer side of the pictures in which motion is measured."""

# Change, in a smaller thumbnail, of the body's crop.
_SMALL_SIDE = 32  # pixels
_CHANGED = 10  # grey levels
_FEWEST_CHANGED = 3  # pixels

# The camera's motion.
_GRID_STEP = 6  # pixels between the points to which it is fitted
_WITH_THE_CAMERA = 0.7  # pixels: the most by which a point of the background strays from it

# A body's shift.
_SURROUNDINGS = 1.3  # times the crop, for the flow to see where it has gone
_TRUNK_JOINTS = [*LAYOUT.anatomy.shoulders, *LAYOUT.anatomy.hips]
_TRUNK = np.array([[1 - down, 1 - down, down, down] for down in np.linspace(0.1, 0.9, 5)]) / 2  # points down its middle

# A change of shape: what is left over when a body is taken to have moved as one piece.
_STRAYING = 0.22  # pixels, for...
_STRAYING_SHARE = 0.2  # ...this share of its points
_MISMATCH = 0.17  # of the picture's contrast
_NOISE = 3  # grey levels
_BELOW_THE_HEAD = [joint for joint in range(len(LAYOUT)) if joint not in LAYOUT.anatomy.face]
_LIMBS = np.array([bone for bone in LAYOUT.bones if set(bone) <= set(_BELOW_THE_HEAD)])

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


def changes_shape(pose: Pose, image: np.ndarray, later: np.ndarray) -> bool:
    """Whether a body in `image` has moved its limbs in the `later` one. A thing moves as one piece, or not at all."""
    before, after = (thumbnail(one, pose.square, THUMBNAIL_SIDE) for one in (image, later))
    joints = pose.keypoints[:, :2]
    points = np.concatenate([joints[_BELOW_THE_HEAD], joints[_LIMBS].mean(1)])
    height, width = image.shape[:2]
    start = pose.square.in_crop(points[((points >= 0) & (points < (width, height))).all(1)], THUMBNAIL_SIDE)
    if not len(start):
        return False
    end = _carried(start, _flow(before, after))
    homogeneous = np.column_stack([start, np.ones(len(start))])
    as_one_piece, *_ = np.linalg.lstsq(homogeneous, end)  # (3, 2)
    strays = np.hypot(*(end - homogeneous @ as_one_piece).T) > _STRAYING

    # The flow of a thin thing is smeared by its background, so its pixels must disagree too.
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    put_back = cv2.warpAffine(after, as_one_piece.T, before.shape, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    mismatch = _at(start, cv2.blur(cv2.absdiff(before, put_back), (3, 3))).mean() / (before.std() + _NOISE)
    return bool(strays.mean() > _STRAYING_SHARE and mismatch > _MISMATCH)


def shift_of(pose: Pose, image: np.ndarray, later: np.ndarray, guess: np.ndarray) -> np.ndarray:
    """How far the trunk of a body in `image` has gone in the `later` one, given a `guess` at that."""
    square = pose.square._replace(side=_SURROUNDINGS * pose.square.side)
    flow = _flow(thumbnail(image, square, THUMBNAIL_SIDE), thumbnail(later, square.moved(guess), THUMBNAIL_SIDE))
    trunk = square.in_crop(_TRUNK @ pose.keypoints[_TRUNK_JOINTS, :2], THUMBNAIL_SIDE)
    moved = np.median(_carried(trunk, flow) - trunk, axis=0)
    return guess + square.to_image(THUMBNAIL_SIDE)[:, :2] @ moved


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
    return points + _at(points, flow)


def _at(points: np.ndarray, picture: np.ndarray) -> np.ndarray:
    columns, rows = points.astype(int).clip(0, np.subtract(picture.shape[1::-1], 1)).T
    return picture[rows, columns]


def _camera_motion(flow: np.ndarray) -> np.ndarray:
    """(2, 3): the pan, turn and zoom that most of the picture follows."""
    rows, columns, _ = flow.shape
    first = _GRID_STEP // 2
    grid = np.mgrid[first:columns:_GRID_STEP, first:rows:_GRID_STEP].reshape(2, -1).T.astype(np.float32)
    camera, _ = cv2.estimateAffinePartial2D(grid, _carried(grid, flow), ransacReprojThreshold=_WITH_THE_CAMERA)
    return np.eye(2, 3) if camera is None else camera
