// The edits, each of which makes a new state from an old one. Nothing is changed in place, so undoing is going back.
//
// A state is { segments, joins }. `joins` maps an id to that of the lane which it was joined to. A segment has:
//   person      the tracker's id, whichever lane that is shown in
//   start, end, label, split, subject
//   score       null if there is none
//   checked     whether the user has chosen or confirmed its label
//   given       the person, start, end, x and y of the row that it came from, until it is moved
"use strict";

/** Seconds. No edit makes a segment shorter. */
const SHORTEST = 0.12;
/** Seconds between two segments that still count as one border. */
const TOUCHING = 0.002;

const byTime = (a, b) => a.start - b.start || a.person - b.person;

function replaced(state, removed, added) {
  const kept = state.segments.filter((segment) => !removed.includes(segment));
  return { ...state, segments: [...kept, ...added].sort(byTime) };
}

/** A copy with another start or end. */
function moved(segment, times) {
  return { ...segment, ...times, given: undefined };
}

function relabelled(segment, label) {
  return { ...segment, label, score: label === segment.label ? segment.score : null, checked: true };
}

function halves(segment, time) {
  if (time < segment.start + SHORTEST || time > segment.end - SHORTEST) {
    throw new Refusal("To split a segment, move the playhead further into it.");
  }
  return [moved(segment, { end: time }), moved(segment, { start: time })];
}

/**
 * What moving the "start" or "end" of a segment towards `time` removes and adds; the segment itself comes first.
 * A `neighbour` on that side stops it. One that touches it shares the border and moves too, unless it is `alone`.
 */
function borderMove(segment, side, time, { neighbour, duration, alone = false }) {
  const otherSide = side === "end" ? "start" : "end";
  const isShared = !alone && neighbour && Math.abs(neighbour[otherSide] - segment[side]) <= TOUCHING;
  let earliest;
  let latest;
  if (side === "end") {
    const limit = isShared ? neighbour.end - SHORTEST : (neighbour?.start ?? duration);
    earliest = Math.min(segment.start + SHORTEST, segment.end);
    latest = Math.max(limit, segment.end);
  } else {
    const limit = isShared ? neighbour.start + SHORTEST : (neighbour?.end ?? 0);
    earliest = Math.min(limit, segment.start);
    latest = Math.max(segment.end - SHORTEST, segment.start);
  }
  const border = toMilliseconds(clamp(time, earliest, latest));
  const move = { border, removed: [segment], added: [moved(segment, { [side]: border })] };
  if (isShared) {
    move.removed.push(neighbour);
    move.added.push(moved(neighbour, { [otherSide]: border }));
  }
  return move;
}

/** What is left of a segment once the time from `start` to `end` is cut out of it. */
function remainders(segment, start, end) {
  const parts = [moved(segment, { end: start }), moved(segment, { start: end })];
  return parts.filter((part) => part.end > part.start);
}

/** The lower id names the joined lane. */
function joined(state, lane, other) {
  const id = Math.min(lane.id, other.id);
  const joins = { ...state.joins };
  for (const person of [...lane.people, ...other.people]) {
    if (person.id !== id) joins[person.id] = id;
  }
  return { ...state, joins };
}

/** Each id gets its own lane back, and with it its share of every segment. */
function separated(state, lane) {
  const joins = { ...state.joins };
  for (const person of lane.people) delete joins[person.id];
  const segments = lane.segments.flatMap((segment) => {
    const shares = sharesOf(segment, lane);
    const isOwn = shares.every((share) => share.person === segment.person);
    return isOwn ? [segment] : shares.map((share) => moved(segment, share));
  });
  return replaced({ ...state, joins }, lane.segments, segments);
}
