// One of the tracker's ids: when it is seen, and where.
"use strict";

/** Seconds out of sight that end a visit, as they end a predicted segment. */
const ABSENCE = 1.3;

function personColour(id) {
  if (id === NOBODY) return UNKNOWN_COLOUR;
  return `rgb(${PAGE.personColours[(id - 1) % PAGE.personColours.length]})`;
}

class Person {
  /** `data` is from `person_data` in poses.py. */
  constructor(data) {
    this.id = data.id;
    this.runs = data.runs;
    this.step = data.step;
    this.places = data.places;

    /** The stretches in which they stay in view. */
    this.visits = [];
    for (const [first, last] of data.runs) {
      const end = toMilliseconds(last + data.interval);
      const latest = this.visits.at(-1);
      if (latest && first - latest.end <= ABSENCE) latest.end = end;
      else this.visits.push({ start: toMilliseconds(first), end });
    }
  }

  /** Whether there surely is a sighting from `start` up to `end`. `train` can use no row without one. */
  isSeen(start, end) {
    const run = this.runs[firstIndex(this.runs, ([, last]) => last >= start)];
    if (!run) return false;
    const [first, last] = run;
    if (first >= end) return false;
    return start <= first || end > last || end - start >= this.step;
  }

  /** The parts of their visits that lie from `start` to `end`. */
  visitsDuring(start, end) {
    const first = firstIndex(this.visits, (visit) => visit.end > start);
    const afterLast = firstIndex(this.visits, (visit) => visit.start >= end);
    const cut = (visit) => ({ start: Math.max(start, visit.start), end: Math.min(end, visit.end) });
    return this.visits.slice(first, afterLast).map(cut);
  }

  secondsTogetherWith(other) {
    const shared = this.visits.flatMap((visit) => other.visitsDuring(visit.start, visit.end));
    return shared.reduce((seconds, { start, end }) => seconds + end - start, 0);
  }

  /** The median x and y of their body's centre; nothing on a page whose ids `train` finds again by itself. */
  placeDuring(start, end) {
    if (!this.places) return {};
    const first = Math.min(firstIndex(this.places, ([time]) => time >= start), this.places.length - 1);
    const afterLast = Math.max(firstIndex(this.places, ([time]) => time >= end), first + 1);
    const places = this.places.slice(first, afterLast);
    const median = (values) => values.sort((a, b) => a - b)[values.length >> 1];
    return { x: median(places.map(([, x]) => x)), y: median(places.map(([, , y]) => y)) };
  }
}
