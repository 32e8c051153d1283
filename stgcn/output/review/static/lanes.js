// Drawing the lanes of the timeline. Only what is on screen is drawn.
"use strict";

// Pixels.
const CORNER = 4;
const TEXT_PADDING = 7;
const NARROWEST_ROUNDED = 8;
const NARROWEST_LETTERED = 26;
const DOUBT_HEIGHT = 4;

function drawLanes() {
  const bands = view.bands();
  view.makeRoomFor(bands);
  const canvas = byId("lanes");
  const context = freshContext(canvas);
  const { clientWidth: width, clientHeight: height } = canvas;
  const scrolled = byId("scroller").scrollTop;
  const xOf = view.scale();

  for (const band of bands) {
    const top = band.top - scrolled;
    if (top + band.height < 0 || top > height) continue;
    context.fillStyle = band.lane === editor.lane ? THEME.raised : THEME.panel;
    context.fillRect(0, top, width, band.height);
    context.fillStyle = THEME.line;
    context.fillRect(0, top + band.height - 1, width, 1);
    drawHeading(context, band.lane, top, band.height);

    context.save();
    context.beginPath();
    context.rect(HEADING_WIDTH - 1, top, width - HEADING_WIDTH - RIGHT_MARGIN + 2, band.height);
    context.clip();
    drawLane(context, band.lane, top + LANE_PADDING, xOf);
    context.restore();
  }
  if (!bands.length) {
    context.font = `13px ${THEME.font}`;
    context.fillStyle = THEME.faint;
    context.fillText("Nobody was seen in this video.", HEADING_WIDTH + TEXT_PADDING, LEVEL_HEIGHT);
  }
  if (player.time >= view.start && player.time <= view.end) {
    context.fillStyle = THEME.playhead;
    context.fillRect(Math.round(xOf(player.time)) - 1, 0, 2, height);
  }
}

function drawHeading(context, lane, top, height) {
  const isChosen = lane === editor.lane;
  const textLeft = 34;
  if (isChosen) {
    context.fillStyle = THEME.accent;
    context.fillRect(0, top, 3, height);
  }
  context.fillStyle = personColour(lane.id);
  context.beginPath();
  context.arc(21, top + height / 2, 5, 0, 2 * Math.PI);
  context.fill();
  context.font = `${isChosen ? 600 : 400} 13px ${THEME.font}`;
  context.fillStyle = isChosen ? THEME.text : THEME.faint;
  context.fillText(fitted(context, lane.name, HEADING_WIDTH - textLeft - 4), textLeft, top + height / 2 + 1);
}

function drawLane(context, lane, top, xOf) {
  context.fillStyle = "#ffffff12"; // where the person is seen
  for (const { start, end } of lane.people.flatMap((person) => person.visitsDuring(view.start, view.end))) {
    context.fillRect(xOf(start), top + 1, xOf(end) - xOf(start), lane.levels.length * LEVEL_HEIGHT - 2);
  }

  context.font = `500 12px ${THEME.font}`;
  const draft = editor.draft?.lane === lane ? editor.draft : null;
  for (const [number, level] of lane.levels.entries()) {
    const first = firstIndex(level, ({ end }) => end > view.start);
    const afterLast = firstIndex(level, ({ start }) => start >= view.end);
    const shown = level.slice(first, afterLast).filter((segment) => !draft?.removed.includes(segment));
    if (draft?.level === number) shown.push(...draft.added);
    const levelTop = top + number * LEVEL_HEIGHT;
    for (const segment of shown) drawSegment(context, segment, boxOf(segment, levelTop, xOf));
    const outlined = draft ? draft.added[0] : editor.segment;
    if (shown.includes(outlined)) drawOutline(context, boxOf(outlined, levelTop, xOf));
  }
}

/** Cut off just outside the view, so that its label stays in sight. */
function boxOf(segment, levelTop, xOf) {
  const left = Math.max(xOf(segment.start), xOf(view.start) - CORNER);
  const right = Math.min(xOf(segment.end), xOf(view.end) + CORNER);
  return { left, top: levelTop + 1, width: right - left, height: LEVEL_HEIGHT - 2 };
}

function drawSegment(context, segment, { left, top, width, height }) {
  const isNarrow = width < NARROWEST_ROUNDED;
  const fill = (fromTop, corners) => {
    if (isNarrow) return context.fillRect(left, top + fromTop, Math.max(width, 1), height - fromTop);
    context.beginPath();
    context.roundRect(left + 0.5, top + fromTop, width - 1, height - fromTop, corners);
    return context.fill();
  };
  context.fillStyle = labelColour(segment.label);
  fill(0, CORNER);
  if (isDoubtful(segment)) {
    context.fillStyle = THEME.doubt;
    fill(height - DOUBT_HEIGHT, [0, 0, CORNER, CORNER]);
  }
  if (width >= NARROWEST_LETTERED) {
    const text = (segment.checked ? "✓ " : "") + labelText(segment.label);
    context.fillStyle = "white";
    context.fillText(fitted(context, text, width - 1.5 * TEXT_PADDING), left + TEXT_PADDING, top + height / 2);
  }
}

function drawOutline(context, { left, top, width, height }) {
  context.strokeStyle = "white";
  context.lineWidth = 2;
  context.beginPath();
  context.roundRect(left, top, Math.max(width, 2), height, CORNER);
  context.stroke();
}
