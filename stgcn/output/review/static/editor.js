// What the user is working on, and moving about in it.
"use strict";

const FIRST_SPAN = 120; // seconds of a long video that the timeline opens on
const READABLE_SHARE = 1 / 60; // of the view; the timeline zooms in on a segment that is jumped to and has less
const CONTEXT = 12; // lengths of that segment that it then shows

const editor = {
  recording: null,
  /** An id of the chosen lane. */
  person: null,
  /** The chosen segment. It stays so while the playhead is in a gap, so that a border can be moved there. */
  segment: null,
  /** What a drag would do if it ended now: { lane, level, removed, added }. */
  draft: null,

  get lane() {
    return this.recording.laneOf(this.person) ?? this.recording.lanes[0] ?? null;
  },

  open(recording) {
    this.recording = recording;
    this.person = null;
    player.open(recording.video);
    view.duration = recording.video.duration;
    view.show(0, FIRST_SPAN);
    this.chooseLane(this.lane);
  },

  openNeighbour(direction) {
    const recording = recordings[recordings.indexOf(this.recording) + direction];
    if (!recording) throw new Refusal(`This is the ${direction > 0 ? "last" : "first"} video.`);
    this.open(recording);
  },

  chooseLane(lane, segment = lane?.segmentAt(player.time) ?? null) {
    this.person = lane?.id;
    this.segment = segment;
    view.revealLane(lane);
  },

  stepLane(direction) {
    const lanes = view.bands().map((band) => band.lane);
    this.chooseLane(lanes[lanes.indexOf(this.lane) + direction] ?? this.lane);
  },

  seek(time) {
    player.seek(time);
    this.followPlayhead();
  },

  stepFrames(count) {
    const { fps } = this.recording.video;
    player.pause();
    this.seek((Math.round(player.time * fps) + count) / fps);
  },

  zoom(factor) {
    view.zoom(factor, player.time);
    view.revealLane(this.lane);
  },

  followPlayhead() {
    const isWithin = this.segment && this.segment.start <= player.time && player.time < this.segment.end;
    if (!isWithin) this.segment = this.lane?.segmentAt(player.time) ?? this.segment;
    view.reveal(player.time);
  },

  goTo(segment) {
    const length = segment.end - segment.start;
    player.seek(segment.start);
    if (length < READABLE_SHARE * view.span) view.show(view.start, CONTEXT * length);
    if (segment.start < view.start || segment.end > view.end) {
      view.show(segment.start - LEAD_IN * view.span, view.span);
    }
    this.chooseLane(this.recording.laneOf(segment.person), segment);
  },

  /** Those of `segments` that come after the chosen one, or else the playhead; the nearest first. */
  beyond(segments, direction) {
    const index = segments.indexOf(this.segment);
    const isAtPlayhead = index >= 0 && this.segment.start <= player.time && player.time <= this.segment.end;
    const firstAhead = isAtPlayhead ? index + 1 : firstIndex(segments, ({ start }) => start >= player.time);
    if (direction > 0) return segments.slice(firstAhead);
    return segments.slice(0, isAtPlayhead ? index : firstAhead).reverse();
  },

  stepSegment(direction) {
    const [segment] = this.beyond(this.lane.segments, direction);
    if (!segment) throw new Refusal(`${this.lane.name} has no ${direction > 0 ? "later" : "earlier"} segment.`);
    this.goTo(segment);
  },

  /** On through the other videos, and round to this one again. */
  stepDoubtful(direction) {
    const here = recordings.indexOf(this.recording);
    let segment = this.beyond(this.recording.state.segments, direction).find(isDoubtful);
    for (let step = 1; !segment && step <= recordings.length; step += 1) {
      const recording = recordings.at((here + direction * step) % recordings.length);
      const { segments } = recording.state;
      segment = direction > 0 ? segments.find(isDoubtful) : segments.findLast(isDoubtful);
      if (segment && recording !== this.recording) this.open(recording);
    }
    if (!segment) throw new Refusal("No doubtful segment is left.");
    this.goTo(segment);
  },

  replay() {
    const { start, end } = this.segment;
    player.seek(start);
    view.reveal(start);
    player.play(end - TOUCHING);
  },
};
