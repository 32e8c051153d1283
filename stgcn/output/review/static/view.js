// The timeline's geometry: which stretch of time it shows, and where each lane lies.
"use strict";

// Pixels.
const HEADING_WIDTH = 132;
const RIGHT_MARGIN = 16;
const LEVEL_HEIGHT = 34;
const LANE_PADDING = 5;

const NARROWEST = 1; // seconds across the timeline
const LEAD_IN = 0.1; // the share of the view that lies before a time which it has just moved to

const laneHeight = (levels) => levels * LEVEL_HEIGHT + 2 * LANE_PADDING;

const view = {
  start: 0,
  span: 1,
  duration: 1,
  /** The lane that was chosen when the view last moved. It stays, so that a click never shifts the others. */
  keptId: null,

  get end() {
    return this.start + this.span;
  },

  get width() {
    return Math.max(1, byId("lanes").clientWidth - HEADING_WIDTH - RIGHT_MARGIN);
  },

  /** Read once for each drawing, since asking the browser for a width is slow. */
  scale() {
    const pixelsPerSecond = this.width / this.span;
    return (time) => HEADING_WIDTH + (time - this.start) * pixelsPerSecond;
  },

  timeAt(x) {
    return this.start + ((x - HEADING_WIDTH) / this.width) * this.span;
  },

  show(start, span) {
    this.span = Math.min(Math.max(span, NARROWEST), this.duration);
    this.start = clamp(start, 0, this.duration - this.span);
    this.keptId = editor.lane?.id;
  },

  /** Closer by `factor`, with `time` staying where it is on screen. */
  zoom(factor, time) {
    const share = clamp((time - this.start) / this.span, 0, 1);
    const span = Math.min(Math.max(this.span / factor, NARROWEST), this.duration);
    this.show(time - share * span, span);
  },

  reveal(time) {
    if (time < this.start || time > this.end) this.show(time - LEAD_IN * this.span, this.span);
  },

  /** The lanes of those who are there in this stretch, and the chosen one; each as { lane, top, height }. */
  bands() {
    const isInView = (lane) => lane.start < this.end && lane.end > this.start;
    const isShown = (lane) => isInView(lane) || lane === editor.lane || lane.id === this.keptId;
    let bottom = 0;
    return editor.recording.lanes.filter(isShown).map((lane) => {
      const band = { lane, top: bottom, height: laneHeight(lane.levels.length) };
      bottom += band.height;
      return band;
    });
  },

  revealLane(lane) {
    const scroller = byId("scroller");
    const bands = this.bands();
    const band = bands.find((other) => other.lane === lane);
    if (!band) return;
    this.makeRoomFor(bands);
    scroller.scrollTop = clamp(scroller.scrollTop, band.top + band.height - scroller.clientHeight, band.top);
  },

  /** The canvas is only as high as the window on the lanes. What scrolls is an empty box as high as all of them. */
  makeRoomFor(bands) {
    const last = bands.at(-1);
    byId("all-lanes").style.height = `${last ? last.top + last.height : 0}px`;
  },
};
