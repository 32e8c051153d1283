// One video: its people, its segments laid out in lanes, and the history of its edits.
"use strict";

const MOST_UNDOS = 500;
const NO_CHANGES = JSON.stringify({ removed: [], added: [], joins: {} });

/** The timeline of one person, who may have several ids. */
class Lane {
  constructor(id) {
    this.id = id;
    this.people = [];
    /** The earliest first. */
    this.segments = [];
    /** The same in rows, so that those which overlap can all be seen. */
    this.levels = [[]];
    this.start = Infinity;
    this.end = 0;
  }

  get name() {
    return this.id === NOBODY ? "Not seen" : `Person ${this.people.map(({ id }) => id).join(" + ")}`;
  }

  addPerson(person) {
    this.people.push(person);
    this.extendOver(person.visits[0].start, person.visits.at(-1).end);
  }

  /** To be given in order of time. */
  addSegment(segment) {
    const level = this.levels.find((others) => !others.length || others.at(-1).end <= segment.start + TOUCHING);
    if (level) level.push(segment);
    else this.levels.push([segment]);
    this.segments.push(segment);
    this.extendOver(segment.start, segment.end);
  }

  extendOver(start, end) {
    this.start = Math.min(this.start, start);
    this.end = Math.max(this.end, end);
  }

  /** Of several, that of the lowest row, which mostly lies within the others. */
  segmentAt(time) {
    return this.levels.map((level) => segmentAt(level, time)).findLast(Boolean) ?? null;
  }

  /** The next segment of the same row, beyond this one's "start" or "end". */
  neighbour(segment, side) {
    const level = this.levels.find((segments) => segments.includes(segment));
    return level[level.indexOf(segment) + (side === "end" ? 1 : -1)];
  }
}

/** Among segments that do not overlap. */
function segmentAt(level, time) {
  const segment = level[firstIndex(level, ({ end }) => end > time)];
  return segment && segment.start <= time ? segment : null;
}

class Recording {
  /** `video` is one of `PAGE.videos`. */
  constructor(video) {
    this.video = video;
    this.key = storage.keyOf(video);
    this.people = video.people.map((data) => new Person(data));
    this.first = { segments: [...video.segments].sort(byTime), joins: {} };
    this.restore();
  }

  /** Go on from what the browser has kept. One undo then leads back to the start. */
  restore() {
    const entry = storage.read(this.key);
    this.changes = entry?.changes ?? NO_CHANGES;
    this.saved = entry?.saved ?? NO_CHANGES;
    this.past = this.isEdited ? [{ state: this.first, what: "all earlier edits" }] : [];
    this.future = [];
    this.show(this.isEdited ? withChanges(this.first, JSON.parse(this.changes)) : this.first);
  }

  get isEdited() {
    return this.changes !== NO_CHANGES;
  }

  get isUnsaved() {
    return this.changes !== this.saved;
  }

  laneOf(person) {
    return this.lanesById.get(this.state.joins[person] ?? person);
  }

  /** `edit` has the new `state`; and `what` was done, to which `person` and at what `time`. */
  commit(edit) {
    this.past.push({ ...edit, state: this.state });
    if (this.past.length > MOST_UNDOS) this.past.shift();
    this.future = [];
    this.adopt(edit.state);
  }

  undo() {
    return this.travel(this.past, this.future);
  }

  redo() {
    return this.travel(this.future, this.past);
  }

  rows() {
    return this.lanes.flatMap((lane) => lane.segments.flatMap((segment) => rowsOf(segment, lane)));
  }

  markSaved() {
    if (!this.isUnsaved) return;
    this.saved = this.changes;
    this.store();
  }

  travel(from, to) {
    const edit = from.pop();
    to.push({ ...edit, state: this.state });
    this.adopt(edit.state);
    return edit;
  }

  adopt(state) {
    this.show(state);
    this.changes = JSON.stringify(changesBetween(this.first, state));
    this.store();
  }

  store() {
    const isWorthKeeping = this.isEdited || this.isUnsaved;
    const entry = { changes: this.changes, saved: this.saved, path: this.video.path, rows: this.rows() };
    storage.write(this.key, isWorthKeeping ? entry : null);
  }

  show(state) {
    this.state = state;
    this.lanesById = new Map();
    const laneFor = (person) => {
      const id = state.joins[person] ?? person;
      if (!this.lanesById.has(id)) this.lanesById.set(id, new Lane(id));
      return this.lanesById.get(id);
    };
    for (const person of this.people) laneFor(person.id).addPerson(person);
    for (const segment of state.segments) laneFor(segment.person).addSegment(segment);
    this.lanes = [...this.lanesById.values()];
    this.doubts = state.segments.filter(isDoubtful).length;
  }
}

const recordings = PAGE.videos.map((video) => new Recording(video));
