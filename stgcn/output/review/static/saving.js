// Saving the table, and seeing that no edit is lost: an earlier page's, another tab's, or one that could not be kept.
"use strict";

const inVideo = (path, rows) => rows.map((row) => ({ video: path, ...row }));

function saveTable() {
  const shownRows = recordings.flatMap((recording) => inVideo(recording.video.path, recording.rows()));
  const rows = [...shownRows, ...PAGE.keptRows];
  const name = `${PAGE.name}-labels.csv`;
  downloadTable(name, rows);
  for (const recording of recordings) recording.markSaved();
  say(`${counted(rows.length, "row")} went to your downloads as ${name}.`);
}

/** Edits made before the page was written again do not fit its content. They stay until the user discards them. */
function offerEarlierEdits() {
  const keys = storage.earlierKeys();
  const entries = keys.map((key) => storage.read(key));
  const areSaved = entries.every(({ changes, saved }) => changes === saved);
  const videos = counted(new Set(entries.map(({ path }) => path)).size, "video");
  byId("earlier").hidden = keys.length === 0;
  byId("earlier-text").textContent =
    `An earlier version of this page has ${areSaved ? "saved" : "unsaved"} edits to ${videos}. ` +
    "They were made on other content, so they are not shown here.";

  byId("save-earlier").onclick = () => {
    // Two versions of one video would contradict each other, so the second goes into a table of its own.
    const tables = [];
    for (const { path, rows } of entries) {
      let table = tables.find((byPath) => !byPath.has(path));
      if (!table) tables.push((table = new Map()));
      table.set(path, inVideo(path, rows));
    }
    for (const table of tables) downloadTable(`${PAGE.name}-earlier-labels.csv`, [...table.values()].flat());
  };
  byId("discard-earlier").onclick = () => {
    if (!areSaved && !confirm("Discard the earlier edits for good?")) return;
    for (const key of keys) storage.write(key, null);
    offerEarlierEdits();
  };
}

function guardEdits() {
  offerEarlierEdits();
  // Another tab has edited: go on from there, rather than write over it.
  addEventListener("storage", ({ key }) => {
    const recording = recordings.find((candidate) => candidate.key === key);
    if (!recording) return;
    recording.restore();
    editor.chooseLane(editor.lane);
    redraw();
  });
  addEventListener("beforeunload", (event) => {
    const wouldLose = recordings.some((recording) => recording.isUnsaved && storage.failed.has(recording.key));
    if (wouldLose) event.preventDefault();
  });
}
