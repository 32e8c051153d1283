// How labels are compared, shown and coloured, and which segments are doubtful.
"use strict";

/** A score under this makes a segment doubtful. */
const SURE = 0.6;

const FIRST_HUE = 250;
const GOLDEN_ANGLE = 137.5; // degrees; hues this far apart stay distinct for longest
const LIGHTNESSES = [0.52, 0.44, 0.48];
const UNKNOWN_COLOUR = "#474d59";
const UNLABELLED_COLOUR = "#2e333d";

/** As `label_key` in stgcn/labels.py: labels that differ only in case or spacing are one label. */
function labelKey(label) {
  const folded = label.normalize("NFC").toLowerCase();
  const withoutHyphens = folded.replace(/(?<=[\p{L}\p{N}_])-(?=[\p{L}_])/gu, " ");
  return withoutHyphens.replace(/[\s_]+/g, " ").trim();
}

const labelText = (label) => label || "(unlabelled)";

/** The labels in use, the commonest first. */
function labelsOf(segments) {
  const counts = new Map();
  for (const { label } of segments) counts.set(label, (counts.get(label) ?? 0) + 1);
  return [...counts.keys()].sort((a, b) => counts.get(b) - counts.get(a));
}

const labelColours = new Map([
  ["", UNLABELLED_COLOUR],
  [PAGE.unknown, UNKNOWN_COLOUR],
]);
let huesTaken = 0;

/** A label keeps the colour that it is first given. */
function labelColour(label) {
  if (!labelColours.has(label)) {
    const hue = (FIRST_HUE + huesTaken * GOLDEN_ANGLE) % 360;
    labelColours.set(label, `oklch(${LIGHTNESSES[huesTaken % LIGHTNESSES.length]} 0.11 ${hue})`);
    huesTaken += 1;
  }
  return labelColours.get(label);
}

function isDoubtful(segment) {
  if (segment.checked) return false;
  return segment.label === "" || (segment.score !== null && segment.score < SURE);
}
