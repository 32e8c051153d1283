// Playing and seeking the video's copy.
"use strict";

const SPEEDS = [1, 2, 4, 0.25, 0.5];
const INTO_THE_FRAME = 0.001; // seconds; a seek to a frame's very start may show the one before

const player = {
  element: byId("video"),
  video: null,
  /** The playhead, which never waits for the picture. */
  time: 0,
  /** The time of the frame that is on screen, where the browser tells it. */
  frameTime: null,
  /** Where playing stops by itself. */
  until: Infinity,
  isBehind: false,

  get isPlaying() {
    return !this.element.paused;
  },

  /** The time to draw skeletons at. */
  get shownTime() {
    return this.element.error ? this.time : (this.frameTime ?? this.time);
  },

  open(video) {
    this.video = video;
    this.frameTime = null;
    this.time = 0;
    this.isBehind = false;
    this.element.src = `${PAGE.folder}/${video.folder}/copy.mp4`;
  },

  seek(time) {
    this.time = toMilliseconds(clamp(time, 0, this.video.duration));
    this.until = Infinity;
    // A new seek would cancel the one under way, and a drag would never show a picture.
    this.isBehind = this.element.seeking || this.element.readyState === HTMLMediaElement.HAVE_NOTHING;
    if (!this.isBehind) this.element.currentTime = this.time + INTO_THE_FRAME;
  },

  play(until = Infinity) {
    if (this.time >= this.video.duration) this.seek(0);
    this.until = until;
    this.element.play().catch(() => {}); // it was paused again, or cannot be played, which the page says
  },

  pause() {
    if (!this.isPlaying) return;
    this.advance();
    this.element.pause();
  },

  nextSpeed() {
    const speed = SPEEDS[(SPEEDS.indexOf(this.element.playbackRate) + 1) % SPEEDS.length];
    this.element.defaultPlaybackRate = speed;
    this.element.playbackRate = speed;
  },

  /** Bring the playhead up to the video that is playing. */
  advance() {
    if (this.element.seeking || this.isBehind) return;
    this.time = toMilliseconds(Math.min(this.element.currentTime, this.video.duration));
    if (this.time >= this.until) {
      this.element.pause();
      this.seek(this.until);
    }
  },

  listen() {
    const catchUp = () => {
      const until = this.until;
      if (this.isBehind) this.seek(this.time);
      this.until = until;
    };
    const noteFrame = (_, frame) => {
      this.frameTime = frame.mediaTime;
      this.element.requestVideoFrameCallback(noteFrame);
      drawSkeletons();
    };
    this.element.requestVideoFrameCallback?.(noteFrame);
    this.element.addEventListener("seeked", catchUp);
    this.element.addEventListener("loadedmetadata", catchUp);
    this.element.addEventListener("ended", () => (this.time = this.video.duration));
    for (const event of ["play", "pause", "ended", "seeked", "error"]) this.element.addEventListener(event, redraw);
  },
};
