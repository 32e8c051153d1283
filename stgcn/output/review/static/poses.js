// The keypoints around the playhead. They come in scripts, since a page on disk may not fetch anything else.
"use strict";

const FORMAT = PAGE.poseFormat;
const CHUNKS_KEPT = 8;
const ROUNDING = 0.001; // seconds, of a sighting's time

/** By folder and number, the oldest first: each id's { times, points }. It is empty until its script has run. */
const chunks = new Map();

/** Called by each script that poses.py writes. */
function receivePoses(folder, number, people) {
  const chunk = chunks.get(`${folder}/${number}`);
  for (const [id, { times, points }] of Object.entries(people)) {
    const bytes = Uint8Array.from(atob(points), (character) => character.charCodeAt(0));
    chunk?.set(Number(id), { times, points: new Int16Array(bytes.buffer) });
  }
  redraw();
}

function chunkOf(video, number) {
  const key = `${video.folder}/${number}`;
  if (!chunks.has(key)) {
    chunks.set(key, new Map());
    if (video.chunks.includes(number)) loadScript(`${PAGE.folder}/${video.folder}/poses-${number}.js`);
    if (chunks.size > CHUNKS_KEPT) chunks.delete(chunks.keys().next().value);
  }
  return chunks.get(key);
}

function loadScript(url) {
  const script = element("script", "");
  script.src = url;
  script.addEventListener("load", () => script.remove());
  script.addEventListener("error", () => say("These skeletons are missing from the page's folder."));
  document.head.append(script);
}

/** Everybody who is seen at `time`, as { id, joints }. A joint is [x, y] in shares of the picture, or null. */
function posesAt(video, time) {
  const number = Math.floor(time / FORMAT.chunk);
  chunkOf(video, number + 1); // so that it is there when playing reaches it
  const poses = [...chunkOf(video, number)].map(([id, track]) => ({ id, joints: jointsAt(track, time, video.fps) }));
  return poses.filter(({ joints }) => joints.some(Boolean));
}

function jointsAt({ times, points }, time, fps) {
  const before = firstIndex(times, (sighting) => sighting > time + ROUNDING) - 1;
  if (before < 0) return [];
  const earlier = sightingOf(points, before);
  const gap = (times[before + 1] ?? Infinity) - times[before];
  if (gap > FORMAT.longestGap) {
    const isStillShown = time - times[before] <= Math.max(SHORTEST, 1 / fps);
    return isStillShown ? earlier : [];
  }
  const later = sightingOf(points, before + 1);
  const share = (time - times[before]) / gap;
  return earlier.map((from, joint) => {
    const to = later[joint];
    if (!from || !to) return share < 0.5 ? from : to;
    return [from[0] + share * (to[0] - from[0]), from[1] + share * (to[1] - from[1])];
  });
}

function sightingOf(points, index) {
  return Array.from({ length: FORMAT.joints }, (_, joint) => {
    const at = 2 * (index * FORMAT.joints + joint);
    return points[at] === FORMAT.unseen ? null : [points[at] / FORMAT.units, points[at + 1] / FORMAT.units];
  });
}
