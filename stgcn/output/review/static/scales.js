// Drawing the ruler above the lanes, and the overview of the whole video below them.
"use strict";

const TICK_SECONDS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400];
const TICK_SPACING = 76; // pixels, at least
const OVERVIEW_MARGIN = 6; // pixels above and below

function drawRuler() {
  const context = freshContext(byId("ruler"));
  const height = byId("ruler").clientHeight;
  const xOf = view.scale();
  const step = TICK_SECONDS.find((seconds) => xOf(seconds) - xOf(0) >= TICK_SPACING) ?? TICK_SECONDS.at(-1);
  context.font = `11px ${THEME.font}`;
  context.fillStyle = THEME.faint;
  for (let tick = Math.ceil(view.start / step); tick * step <= view.end; tick += 1) {
    const x = Math.round(xOf(tick * step));
    const text = clockText(tick * step, step < 1 ? 1 : 0);
    context.fillRect(x, height - 6, 1, 6);
    const textWidth = context.measureText(text).width;
    context.fillText(text, Math.min(x - textWidth / 2, xOf(view.end) + RIGHT_MARGIN - textWidth - 2), height - 16);
  }
  if (player.time >= view.start && player.time <= view.end) {
    const x = Math.round(xOf(player.time));
    context.fillStyle = THEME.playhead;
    context.fill(new Path2D(`M${x - 6} ${height - 8}h12l-5 8h-2z`));
  }
}

/** All segments, squeezed into one strip. It is painted again only when they or its size change. */
const strip = { canvas: element("canvas", ""), state: null };

function drawOverview() {
  const context = freshContext(byId("overview"));
  const width = view.width;
  const height = byId("overview").clientHeight - 2 * OVERVIEW_MARGIN;
  const xOf = (time) => HEADING_WIDTH + (time / view.duration) * width;
  paintStrip(Math.ceil(width * devicePixelRatio), Math.ceil(height * devicePixelRatio));
  context.drawImage(strip.canvas, HEADING_WIDTH, OVERVIEW_MARGIN, width, height);

  context.font = `11px ${THEME.font}`;
  context.fillStyle = THEME.faint;
  context.fillText(counted(editor.recording.state.segments.length, "segment"), 16, OVERVIEW_MARGIN + height / 2 + 1);

  context.fillStyle = "#00000080"; // over what is out of view
  context.fillRect(xOf(0), OVERVIEW_MARGIN, xOf(view.start) - xOf(0), height);
  context.fillRect(xOf(view.end), OVERVIEW_MARGIN, xOf(view.duration) - xOf(view.end), height);
  context.strokeStyle = THEME.text;
  context.lineWidth = 1.5;
  context.beginPath();
  context.roundRect(xOf(view.start), OVERVIEW_MARGIN - 1, Math.max(3, xOf(view.end) - xOf(view.start)), height + 2, 3);
  context.stroke();
  context.fillStyle = THEME.playhead;
  context.fillRect(Math.round(xOf(player.time)) - 1, OVERVIEW_MARGIN, 2, height);
}

function paintStrip(width, height) {
  const { state } = editor.recording;
  if (strip.state === state && strip.canvas.width === width) return;
  strip.state = state;
  Object.assign(strip.canvas, { width, height });
  const context = strip.canvas.getContext("2d");
  const paint = (segment, top) => {
    const left = (segment.start / view.duration) * width;
    const length = ((segment.end - segment.start) / view.duration) * width;
    context.fillRect(left, top, Math.max(length, 1), height - top);
  };
  context.fillStyle = THEME.ground;
  context.fillRect(0, 0, width, height);
  context.fillStyle = UNKNOWN_COLOUR;
  for (const segment of state.segments) paint(segment, 0);
  context.fillStyle = THEME.doubt;
  for (const segment of state.segments.filter(isDoubtful)) paint(segment, 0.7 * height);
}
