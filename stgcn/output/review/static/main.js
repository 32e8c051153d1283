// Starting the page, and drawing it again whenever something has changed.
"use strict";

const MOST_LANES_AT_ONCE = 5;
const FEWEST_LANES_AT_ONCE = 2;

let isDrawingDue = false;

/** However often it is called, the page is drawn once for each frame of the screen. */
function redraw() {
  if (isDrawingDue) return;
  isDrawingDue = true;
  requestAnimationFrame(() => {
    isDrawingDue = false;
    if (player.isPlaying) {
      player.advance();
      editor.followPlayhead();
      redraw();
    }
    draw();
  });
}

function draw() {
  drawLanes();
  drawRuler();
  drawOverview();
  drawSkeletons();
  updatePanels();
}

/** One height for all videos and edits, so that nothing moves under the pointer. */
function sizeTimeline() {
  const heightOf = (lanes) => lanes.reduce((sum, lane) => sum + laneHeight(lane.levels.length), 0);
  const highest = recordings.reduce((most, recording) => Math.max(most, heightOf(recording.lanes)), 0);
  const height = clamp(highest, FEWEST_LANES_AT_ONCE * laneHeight(1), MOST_LANES_AT_ONCE * laneHeight(1));
  byId("timeline").style.setProperty("--lanes-height", `${height}px`);
}

function start() {
  byId("incomplete").remove();
  byId("app").hidden = false;
  byId("close-notes")?.addEventListener("click", () => byId("notes").remove());
  labelsOf(recordings.flatMap((recording) => recording.first.segments)).forEach(labelColour);
  sizeTimeline();
  buildVideoList();
  editor.open(recordings[0]);
  player.listen();
  listenToMouse();
  listenToCommands();
  guardEdits();
  new ResizeObserver(redraw).observe(byId("stage"));
  draw();
  if (recordings.some((recording) => recording.isEdited)) say("Your edits are as you left them.");
}

start();
