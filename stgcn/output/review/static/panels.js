// The text around the picture and the timeline: the list of videos, the chosen segment, the clock and the buttons.
"use strict";

/** For each recording, the parts of its line in the list. */
const videoItems = new Map();

function buildVideoList() {
  byId("videos").hidden = recordings.length < 2;
  for (const recording of recordings) {
    const { name, path, duration } = recording.video;
    const doubts = element("span", "count");
    const edited = element("span", "");
    const details = element("small", "", clockText(duration, 0), edited);
    const button = element("button", "", element("span", "name", name), doubts, details);
    button.title = path;
    button.addEventListener("click", () => attempt(() => editor.open(recording)));
    byId("video-list").append(button);
    videoItems.set(recording, { button, doubts, edited });
  }
}

function updatePanels() {
  const { recording, lane } = editor;
  setText(byId("video-name"), recording.video.name);
  setText(byId("time"), clockText(player.time));
  setText(byId("duration"), clockText(recording.video.duration));
  setText(byId("speed"), `${player.element.playbackRate}×`);
  setText(byId("person"), lane?.name ?? "Nobody");
  showCount(byId("doubts"), recording.doubts);
  byId("play").classList.toggle("playing", player.isPlaying);
  byId("unplayable").hidden = !player.element.error;
  for (const button of document.querySelectorAll("[data-command]")) {
    button.disabled = !COMMANDS[button.dataset.command].isPossible();
  }
  updateSegment(editor.draft?.added[0] ?? editor.segment);
  updateVideoList();
  updateStatus();
}

function showCount(badge, count) {
  setText(badge, count.toLocaleString("en"));
  badge.classList.toggle("none", count === 0);
}

function updateSegment(segment) {
  byId("segment").hidden = !segment;
  byId("no-segment").hidden = Boolean(segment);
  if (!segment) return;
  const hasScore = typeof segment.score === "number";
  byId("swatch").style.background = labelColour(segment.label);
  setText(byId("label"), labelText(segment.label));
  setText(byId("start"), clockText(segment.start));
  setText(byId("end"), clockText(segment.end));
  setText(byId("score"), hasScore ? `${Math.round(100 * segment.score)}%` : "–");
  byId("score").classList.toggle("doubtful", isDoubtful(segment));

  const facts = [`${(segment.end - segment.start).toFixed(2)} s`];
  if (isDoubtful(segment)) facts.push("doubtful");
  if (segment.checked) facts.push("checked");
  if (segment.given?.start === null) facts.push("the whole video");
  if (segment.person === NOBODY && segment.given?.person) facts.push(`id ${segment.given.person}`);
  if (segment.given?.person === null && segment.given.x === null) facts.push("the main person");
  if (segment.split) facts.push(segment.split);
  if (segment.subject) facts.push(segment.subject);
  setText(byId("about-segment"), facts.join(" · "));
}

function updateVideoList() {
  for (const [recording, { button, doubts, edited }] of videoItems) {
    const isOpen = recording === editor.recording;
    if (isOpen && !button.classList.contains("open")) button.scrollIntoView({ block: "nearest" });
    button.classList.toggle("open", isOpen);
    showCount(doubts, recording.doubts);
    setText(edited, recording.isEdited ? " · edited" : "");
  }
}

function updateStatus() {
  const isUnsaved = recordings.some((recording) => recording.isUnsaved);
  let status = "No edits";
  if (isUnsaved) status = "Unsaved edits";
  else if (recordings.some((recording) => recording.isEdited)) status = "All edits saved";
  setText(byId("status"), status);
  byId("status").classList.toggle("unsaved", isUnsaved);
  byId("not-stored").hidden = storage.failed.size === 0;
}
