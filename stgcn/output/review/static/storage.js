// Keeping edits in the browser's localStorage, under the page, the video, and the version of what they were made on.
//
// An entry has the `changes` to that version, those that were last `saved`, and the video's `path` and `rows`. With
// the rows, a later page can still save edits that it cannot show.
"use strict";

const storage = {
  prefix: `stgcn-review/1/${PAGE.id}/`,

  /** The keys whose latest edits could not be kept. */
  failed: new Set(),

  keyOf(video) {
    return `${this.prefix}${video.version}/${video.path}`;
  },

  /** Null if there is none. */
  read(key) {
    try {
      return JSON.parse(localStorage.getItem(key));
    } catch {
      return null;
    }
  },

  /** Null removes the entry. */
  write(key, entry) {
    try {
      if (entry) localStorage.setItem(key, JSON.stringify(entry));
      else localStorage.removeItem(key);
      this.failed.delete(key);
    } catch {
      this.failed.add(key);
    }
  },

  /** The keys of edits that were made on this page before it was written again with other content. */
  earlierKeys() {
    const current = new Set(PAGE.videos.map((video) => this.keyOf(video)));
    const isEarlier = (key) => key.startsWith(this.prefix) && !current.has(key) && this.read(key) !== null;
    try {
      return Object.keys(localStorage).filter(isEarlier);
    } catch {
      return [];
    }
  },
};

/** How a state differs from the first, which takes far less room than the state. */
function changesBetween(first, state) {
  const before = new Set(first.segments);
  const after = new Set(state.segments);
  return {
    removed: [...first.segments.keys()].filter((index) => !after.has(first.segments[index])),
    added: state.segments.filter((segment) => !before.has(segment)),
    joins: state.joins,
  };
}

function withChanges(first, changes) {
  const removed = new Set(changes.removed);
  const kept = first.segments.filter((_, index) => !removed.has(index));
  return { segments: [...kept, ...changes.added].sort(byTime), joins: changes.joins };
}
