// What the mouse does on the timeline and in the picture.
"use strict";

// Pixels.
const GRIP = 6; // on either side of a border
const LEAST_DRAG = 3;
const BODY_MARGIN = 20;
const WHEEL_DOUBLING = 250; // of scrolling, to zoom twice as close
const WHEEL_LINE = 30;

const xIn = (event) => event.clientX - byId("lanes").getBoundingClientRect().left;
const timeUnder = (event) => toMilliseconds(clamp(view.timeAt(xIn(event)), view.start, view.end));

/** What is under the pointer: { lane, level }, with a `segment` if there is one, and a `side` on its border. */
function hit(event) {
  const y = event.clientY - byId("lanes").getBoundingClientRect().top + byId("scroller").scrollTop;
  const band = view.bands().find(({ top, height }) => y >= top && y < top + height);
  if (!band) return {};
  const { lane } = band;
  const level = clamp(Math.floor((y - band.top - LANE_PADDING) / LEVEL_HEIGHT), 0, lane.levels.length - 1);
  const segments = lane.levels[level];
  const x = xIn(event);
  if (x < HEADING_WIDTH - GRIP) return { lane, level, isHeading: true };

  const xOf = view.scale();
  const time = view.timeAt(x);
  const under = segmentAt(segments, time);
  const next = firstIndex(segments, ({ end }) => end > time);
  for (const segment of under ? [under] : [segments[next - 1], segments[next]].filter(Boolean)) {
    const grip = Math.min(GRIP, (xOf(segment.end) - xOf(segment.start)) / 4); // a short one can still be clicked
    const side = ["start", "end"].find((border) => Math.abs(xOf(segment[border]) - x) <= grip);
    if (side) return { lane, level, segment, side };
  }
  return { lane, level, segment: under };
}

/** Follow the pointer from the press `down`. Neither function is called for a mere click. */
function drag(down, onMove, onDrop = () => {}) {
  const ended = new AbortController();
  const options = { signal: ended.signal };
  let hasMoved = false;
  const end = () => {
    ended.abort();
    editor.draft = null;
    redraw();
  };
  const move = (event) => {
    hasMoved ||= Math.abs(event.clientX - down.clientX) >= LEAST_DRAG;
    if (hasMoved) attempt(() => onMove(event));
  };
  const drop = (event) => {
    end();
    if (hasMoved) attempt(() => onDrop(event));
  };
  const holdKeys = (event) => {
    event.stopPropagation(); // a command would change what is being dragged
    if (event.key === "Escape") end();
  };
  down.target.setPointerCapture(down.pointerId);
  addEventListener("pointermove", move, options);
  addEventListener("pointerup", drop, options);
  addEventListener("pointercancel", end, options);
  addEventListener("keydown", holdKeys, { ...options, capture: true });
}

function pressLanes(down) {
  const { lane, level, segment = null, side, isHeading } = hit(down);
  if (isHeading) {
    if (player.time < lane.start || player.time > lane.end) editor.seek(lane.start);
    editor.chooseLane(lane);
    return;
  }
  player.seek(timeUnder(down));
  editor.chooseLane(lane ?? editor.lane, segment);
  if (side) dragBorder(down, lane, level, side);
  else if (lane && !segment) dragNewSegment(down, lane, level);
  else scrub(down);
}

function scrub(down) {
  drag(down, (event) => editor.seek(timeUnder(event)));
}

function dragBorder(down, lane, level, side) {
  const preview = (event) => {
    const move = actions.borderMove(side, timeUnder(event), event.altKey);
    editor.draft = { lane, level, ...move };
    player.seek(move.border);
  };
  player.pause();
  drag(down, preview, (event) => actions.moveBorder(side, timeUnder(event), event.altKey));
}

/** Within the gap that the drag starts in. */
function dragNewSegment(down, lane, level) {
  const anchor = timeUnder(down);
  const segments = lane.levels[level];
  const next = firstIndex(segments, ({ end }) => end > anchor);
  const inTheGap = (event) => clamp(timeUnder(event), segments[next - 1]?.end ?? 0, segments[next]?.start ?? Infinity);
  const stretchTo = (event) => [anchor, inTheGap(event)].sort((a, b) => a - b);
  const preview = (event) => {
    const [start, end] = stretchTo(event);
    editor.draft = { lane, level, removed: [], added: [{ start, end, label: "", checked: true }] };
    player.pause();
    player.seek(inTheGap(event));
  };
  drag(down, preview, (event) => actions.add(...stretchTo(event)));
}

function hoverLanes(event) {
  if (event.buttons) return;
  const { lane, segment, side, isHeading } = hit(event);
  let cursor = "default";
  if (side) cursor = "col-resize";
  else if (segment || isHeading) cursor = "pointer";
  else if (lane) cursor = "crosshair";
  event.target.style.cursor = cursor;
  event.target.title = segment ? labelText(segment.label) : "";
}

function doubleClickLanes(event) {
  const { lane, segment, isHeading } = hit(event);
  if (segment && editor.segment) return actions.relabel();
  return lane && !isHeading ? actions.addAtPlayhead() : null;
}

function pressRuler(down) {
  editor.seek(timeUnder(down));
  scrub(down);
}

function pressOverview(down) {
  const centre = (event) => {
    const time = ((xIn(event) - HEADING_WIDTH) / view.width) * view.duration;
    view.show(time - view.span / 2, view.span);
    editor.seek(time);
  };
  centre(down);
  drag(down, centre);
}

function pressPicture({ offsetX: x, offsetY: y }) {
  const isNear = (box) => x > box.left - BODY_MARGIN && x < box.right + BODY_MARGIN && y < box.bottom + BODY_MARGIN;
  const body = skeletons.boxes.find((box) => isNear(box) && y > box.top - 2 * BODY_MARGIN);
  if (body) editor.chooseLane(editor.recording.laneOf(body.id));
}

/** Over the lanes, the plain wheel is left to scroll through them. */
function turnWheel(event) {
  const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : WHEEL_LINE;
  const isSideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
  if (isSideways) {
    const pixels = unit * (event.deltaX || event.deltaY);
    view.show(view.start + (pixels / view.width) * view.span, view.span);
  } else if (event.ctrlKey || event.metaKey || event.target !== byId("lanes")) {
    view.zoom(2 ** ((-unit * event.deltaY) / WHEEL_DOUBLING), timeUnder(event));
  } else {
    return;
  }
  event.preventDefault();
  redraw();
}

function listenToMouse() {
  const presses = { lanes: pressLanes, ruler: pressRuler, overview: pressOverview, skeletons: pressPicture };
  for (const [id, press] of Object.entries(presses)) {
    byId(id).addEventListener("pointerdown", (event) => {
      if (event.button === 0) attempt(() => press(event));
    });
  }
  byId("lanes").addEventListener("pointermove", hoverLanes);
  byId("lanes").addEventListener("dblclick", (event) => attempt(() => doubleClickLanes(event)));
  byId("timeline").addEventListener("wheel", turnWheel, { passive: false });
  byId("scroller").addEventListener("scroll", redraw);
}
