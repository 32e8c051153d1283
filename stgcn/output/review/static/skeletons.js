// Drawing skeletons, ids and labels over the video, as the edits have them.
"use strict";

// Pixels.
const TAG_HEIGHT = 22;
const TAG_PADDING = 7;
const WIDEST_TAG = 260;

const OTHERS_OPACITY = 0.7;

const skeletons = {
  canvas: byId("skeletons"),
  areShown: true,
  /** Where each person was last drawn: { id, left, top, right, bottom }. */
  boxes: [],
};

function drawSkeletons() {
  const context = freshContext(skeletons.canvas);
  const picture = pictureBox();
  const tags = [];
  skeletons.boxes = [];
  if (!skeletons.areShown) return;

  for (const { id, joints } of posesAt(player.video, player.shownTime)) {
    const lane = editor.recording.laneOf(id);
    const onScreen = ([x, y]) => [picture.left + x * picture.width, picture.top + y * picture.height];
    const points = joints.map((joint) => joint && onScreen(joint));
    const box = boxAround(points.filter(Boolean));
    skeletons.boxes.push({ id, ...box });
    context.globalAlpha = lane === editor.lane ? 1 : OTHERS_OPACITY;
    drawFigure(context, points, box, personColour(lane.id));
    tags.push({ lane, body: box });
  }
  context.globalAlpha = 1;
  const taken = [];
  for (const { lane, body } of tags) taken.push(drawTag(context, lane, body, taken));
}

/** Where the picture lies within the video's element, which the canvas covers. */
function pictureBox() {
  const { clientWidth, clientHeight } = skeletons.canvas;
  const [width, height] = player.video.size;
  const zoom = Math.min(clientWidth / width, clientHeight / height);
  return {
    left: (clientWidth - zoom * width) / 2,
    top: (clientHeight - zoom * height) / 2,
    width: zoom * width,
    height: zoom * height,
  };
}

function boxAround(points) {
  const xs = points.map(([x]) => x);
  const ys = points.map(([, y]) => y);
  return { left: Math.min(...xs), top: Math.min(...ys), right: Math.max(...xs), bottom: Math.max(...ys) };
}

function drawFigure(context, points, box, colour) {
  const extent = Math.max(box.right - box.left, box.bottom - box.top);
  const thickness = clamp(extent / 80, 1.5, 4); // thinner on a small body
  const bones = new Path2D();
  for (const [first, second] of FORMAT.bones) {
    if (!points[first] || !points[second]) continue;
    bones.moveTo(...points[first]);
    bones.lineTo(...points[second]);
  }
  context.lineCap = "round";
  context.strokeStyle = "white";
  context.lineWidth = thickness + 2;
  context.stroke(bones);
  context.strokeStyle = colour;
  context.lineWidth = thickness;
  context.stroke(bones);

  context.fillStyle = colour;
  for (const point of FORMAT.dots.map((joint) => points[joint]).filter(Boolean)) {
    context.beginPath();
    context.arc(...point, thickness + 1, 0, 2 * Math.PI);
    context.fill();
  }
}

/** Above the head, or else below the tags that are `taken`. Gives its own place. */
function drawTag(context, lane, body, taken) {
  const segment = lane.segmentAt(player.time);
  context.font = `600 13px ${THEME.font}`;
  const text = fitted(context, `#${lane.id}  ${segment ? labelText(segment.label) : ""}`.trim(), WIDEST_TAG);
  const width = context.measureText(text).width + 2 * TAG_PADDING;
  const left = clamp((body.left + body.right - width) / 2, 0, skeletons.canvas.clientWidth - width);
  const headroom = (body.bottom - body.top) / 7;
  let top = Math.max(2, body.top - headroom - TAG_HEIGHT);
  for (const other of [...taken].sort((a, b) => a.top - b.top)) {
    const collides = left < other.right && other.left < left + width && Math.abs(top - other.top) < TAG_HEIGHT;
    if (collides) top = other.top + TAG_HEIGHT + 2;
  }

  context.beginPath();
  context.roundRect(left, top, width, TAG_HEIGHT, 5);
  context.fillStyle = personColour(lane.id);
  context.fill();
  if (lane === editor.lane) {
    context.strokeStyle = "white";
    context.lineWidth = 2;
    context.stroke();
  }
  context.fillStyle = "white";
  context.fillText(text, left + TAG_PADDING, top + TAG_HEIGHT / 2 + 1);
  return { left, right: left + width, top };
}
