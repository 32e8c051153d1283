// The user's edits to the chosen segment and lane: asking what is needed, refusing what cannot be saved, and undoing.
"use strict";

const NEW_SECONDS = 2; // the length of a segment that is added at the playhead
const MOST_TOGETHER = 1; // seconds for which two ids of one person may be seen at once

const actions = {
  commit(what, state, chosen = null) {
    editor.recording.commit({ state, what, person: editor.lane.id, time: player.time });
    editor.chooseLane(editor.lane, chosen);
  },

  /** The first of those `added` becomes the chosen one. */
  replace(what, removed, added) {
    for (const segment of added) this.checkSeen(segment);
    this.commit(what, replaced(editor.recording.state, removed, added), added[0]);
  },

  checkSeen(segment) {
    if (rowsOf(segment, editor.lane).length) return;
    if (editor.lane.id === NOBODY) throw new Refusal("A row with nobody seen can only be relabelled or deleted.");
    const stretch = `from ${clockText(segment.start)} to ${clockText(segment.end)}`;
    throw new Refusal(`${editor.lane.name} is not seen ${stretch}, so there is nothing to label there.`);
  },

  async relabel() {
    const { segment, recording } = editor;
    const { state } = recording;
    player.pause();
    const label = await pickLabel(`Relabel “${labelText(segment.label)}”`);
    if (label === null || recording.state !== state) return; // another tab may have edited meanwhile
    this.replace("relabelling", [segment], [relabelled(segment, label)]);
  },

  confirm() {
    const { segment } = editor;
    this.replace("confirming", [segment], [relabelled(segment, segment.label)]);
  },

  remove() {
    this.replace("deleting", [editor.segment], []);
  },

  split() {
    const [before, after] = halves(editor.segment, player.time);
    this.replace("splitting", [editor.segment], [after, before]);
  },

  /** What moving the chosen segment's "start" or "end" to `time` would do. */
  borderMove(side, time, alone = false) {
    const neighbour = editor.lane.neighbour(editor.segment, side);
    return borderMove(editor.segment, side, time, { neighbour, duration: view.duration, alone });
  },

  moveBorder(side, time, alone = false) {
    const { border, removed, added } = this.borderMove(side, time, alone);
    if (border !== editor.segment[side]) this.replace("moving a border", removed, added);
  },

  /** In a gap, up to the next segment. Within a segment, in place of that part of it. */
  addAtPlayhead() {
    player.pause();
    const { lane } = editor;
    const host = lane.segmentAt(player.time);
    const limit = host?.end ?? lane.segments.find(({ start }) => start > player.time)?.start ?? view.duration;
    let start = player.time;
    let end = toMilliseconds(start + NEW_SECONDS);
    if (host && start - host.start < SHORTEST) start = host.start;
    if (limit - end < SHORTEST) end = limit;
    return this.add(start, end, host);
  },

  async add(start, end, host = null) {
    const { lane, recording } = editor;
    const { state } = recording;
    if (end - start < SHORTEST) throw new Refusal("There is too little room for a segment here.");
    const person = lane.people.find((candidate) => candidate.isSeen(start, end))?.id ?? lane.id;
    const segment = { person, start, end, label: "", score: null, checked: true, ...this.inherited(start) };
    this.checkSeen(segment);

    editor.draft = { lane, level: 0, removed: [], added: [segment] };
    redraw();
    const label = await pickLabel(`Label ${lane.name} from ${clockText(start)} to ${clockText(end)}`);
    editor.draft = null;
    if (label === null || recording.state !== state) return;
    const rest = host ? remainders(host, start, end).filter((part) => rowsOf(part, lane).length) : [];
    this.replace("adding", [host], [{ ...segment, label }, ...rest]);
  },

  /** The split and subject of a new segment: those of its person's nearest given row, or else the video's split. */
  inherited(time) {
    const { lane, recording } = editor;
    const given = recording.first.segments;
    const distance = ({ start, end }) => Math.max(0, start - time, time - end);
    const own = given.filter(({ person }) => recording.laneOf(person) === lane);
    const [nearest] = own.sort((a, b) => distance(a) - distance(b));
    return { split: (nearest ?? given[0])?.split, subject: nearest?.subject };
  },

  async join() {
    const { lane, recording } = editor;
    const { state } = recording;
    const together = (other) => {
      const pairs = lane.people.flatMap((person) => other.people.map((each) => person.secondsTogetherWith(each)));
      return pairs.reduce((total, seconds) => total + seconds, 0);
    };
    const apart = (other) => Math.max(other.start - lane.end, lane.start - other.end);
    const others = recording.lanes.filter((other) => other !== lane && other.id !== NOBODY);
    const candidates = others.filter((other) => together(other) <= MOST_TOGETHER).sort((a, b) => apart(a) - apart(b));
    if (!others.length) throw new Refusal("Nobody else is seen in this video.");
    if (!candidates.length) throw new Refusal(`Every other id is seen at the same time as ${lane.name}.`);

    player.pause();
    const choiceOf = (other) => ({
      value: other,
      text: other.name,
      note: `${clockText(other.start, 1)} – ${clockText(other.end, 1)}`,
      colour: personColour(other.id),
    });
    const other = await pick(`${lane.name} is the same as…`, "Type an id", (typed) => {
      const digits = typed.replace(/\D/g, "");
      const same = candidates.filter(({ people }) => people.some(({ id }) => String(id) === digits));
      const similar = candidates.filter(({ name }) => name.includes(digits));
      return [...new Set([...same, ...similar])].map(choiceOf);
    });
    if (other && recording.state === state) this.commit("joining", joined(state, lane, other), editor.segment);
  },

  separate() {
    this.commit("separating", separated(editor.recording.state, editor.lane));
  },

  undo() {
    this.showEdit("Undid", editor.recording.undo());
  },

  redo() {
    this.showEdit("Redid", editor.recording.redo());
  },

  showEdit(done, { what, person = editor.person, time = player.time }) {
    editor.person = person;
    editor.seek(time);
    editor.chooseLane(editor.lane);
    say(`${done} ${what}.`);
  },
};
