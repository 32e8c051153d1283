// The one table of commands, from which the keys, the buttons and the help all come.
"use strict";

const ZOOM_STEP = 2;
const KEY_NAMES = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", " ": "Space" };

const hasSegment = () => editor.segment !== null;
const isUnchecked = () => hasSegment() && !editor.segment.checked;
const hasLane = () => editor.lane !== null;
const hasPerson = () => hasLane() && editor.lane.id !== NOBODY;
const isJoined = () => hasLane() && editor.lane.people.length > 1;

/** `isPossible` says whether it can be run now. */
const command = (keys, text, run, isPossible = () => true) => ({ keys, text, run, isPossible });

const COMMAND_GROUPS = {
  Play: {
    play: command(["Space"], "Play or pause", () => (player.isPlaying ? player.pause() : player.play())),
    replay: command(["R"], "Play the segment", () => editor.replay(), hasSegment),
    speed: command(["X"], "Change the speed", () => player.nextSpeed()),
    frameBack: command(["←"], "A frame back", () => editor.stepFrames(-1)),
    frameOn: command(["→"], "A frame on", () => editor.stepFrames(1)),
    secondBack: command(["Shift+←"], "A second back", () => editor.seek(player.time - 1)),
    secondOn: command(["Shift+→"], "A second on", () => editor.seek(player.time + 1)),
    toStart: command(["Home"], "To the start", () => editor.seek(0)),
    toEnd: command(["End"], "To the end", () => editor.seek(view.duration)),
    skeletons: command(["K"], "Hide or show skeletons", () => (skeletons.areShown = !skeletons.areShown)),
  },
  Move: {
    nextDoubtful: command(["N"], "Next doubtful segment", () => editor.stepDoubtful(1)),
    previousDoubtful: command(["Shift+N"], "Previous doubtful one", () => editor.stepDoubtful(-1)),
    nextSegment: command(["."], "Next segment", () => editor.stepSegment(1), hasLane),
    previousSegment: command([","], "Previous segment", () => editor.stepSegment(-1), hasLane),
    personAbove: command(["↑"], "The person above", () => editor.stepLane(-1)),
    personBelow: command(["↓"], "The person below", () => editor.stepLane(1)),
    nextVideo: command(["PageDown"], "Next video", () => editor.openNeighbour(1)),
    previousVideo: command(["PageUp"], "Previous video", () => editor.openNeighbour(-1)),
    zoomIn: command(["+", "="], "Zoom in", () => editor.zoom(ZOOM_STEP)),
    zoomOut: command(["-"], "Zoom out", () => editor.zoom(1 / ZOOM_STEP)),
    zoomAll: command(["0"], "Show the whole video", () => editor.zoom(view.span / view.duration)),
  },
  Edit: {
    relabel: command(["L", "Enter"], "Relabel", () => actions.relabel(), hasSegment),
    confirm: command(["C"], "Confirm the label", () => actions.confirm(), isUnchecked),
    add: command(["A"], "Add a label here", () => actions.addAtPlayhead(), hasPerson),
    split: command(["S"], "Split here", () => actions.split(), hasSegment),
    startHere: command(["I"], "Move the start here", () => actions.moveBorder("start", player.time), hasSegment),
    endHere: command(["O"], "Move the end here", () => actions.moveBorder("end", player.time), hasSegment),
    remove: command(["Delete", "Backspace"], "Delete", () => actions.remove(), hasSegment),
    join: command(["J"], "Join with another id", () => actions.join(), hasPerson),
    separate: command(["Shift+J"], "Separate joined ids", () => actions.separate(), isJoined),
    undo: command(["Ctrl+Z"], "Undo", () => actions.undo(), () => editor.recording.past.length > 0),
    redo: command(["Ctrl+Y", "Ctrl+Shift+Z"], "Redo", () => actions.redo(), () => editor.recording.future.length > 0),
    save: command(["Ctrl+S"], "Save the table", () => saveTable()),
    help: command(["?"], "Show these keys", () => byId("help").showModal()),
  },
};
const COMMANDS = Object.assign({}, ...Object.values(COMMAND_GROUPS));

/** As the table above spells it. Cmd counts as Ctrl, and Shift is not named for a sign that it is needed to type. */
function keyOf(event) {
  const isForeignLetter = /^[^\P{L}a-z]$/iu.test(event.key) && event.code.startsWith("Key"); // goes by its place
  const typed = isForeignLetter ? event.code.at(-1) : event.key;
  const name = KEY_NAMES[typed] ?? (typed.length === 1 ? typed.toUpperCase() : typed);
  const isSign = typed.length === 1 && !/[a-z]/i.test(typed);
  const held = [];
  if (event.ctrlKey || event.metaKey) held.push("Ctrl");
  if (event.altKey) held.push("Alt");
  if (event.shiftKey && !isSign) held.push("Shift");
  return [...held, name].join("+");
}

function runCommand({ run, isPossible }) {
  if (isPossible()) attempt(run);
}

function pressKey(event) {
  const key = keyOf(event);
  const pressesAButton = event.target.matches("button") && (key === "Space" || key === "Enter");
  const found = Object.values(COMMANDS).find(({ keys }) => keys.includes(key));
  if (!found || pressesAButton || document.querySelector("dialog[open]")) return;
  event.preventDefault();
  runCommand(found);
}

function listenToCommands() {
  addEventListener("keydown", pressKey);
  // A clicked button does not take the focus, or Space would press it again rather than play.
  addEventListener("mousedown", (event) => {
    if (event.target.closest?.("button")) event.preventDefault();
  });
  for (const button of document.querySelectorAll("[data-command]")) {
    const entry = COMMANDS[button.dataset.command];
    button.title = `${entry.text} (${entry.keys[0]})`;
    if (button.matches(".icon")) button.setAttribute("aria-label", entry.text);
    button.addEventListener("click", () => runCommand(entry));
  }

  for (const [heading, commands] of Object.entries(COMMAND_GROUPS)) {
    const line = ({ keys, text }) => element("li", "", text, element("kbd", "", keys[0]));
    const list = element("ul", "", ...Object.values(commands).map(line));
    byId("keys").append(element("section", "", element("h2", "", heading), list));
  }
  byId("close-help").addEventListener("click", () => byId("help").close());
  byId("help").addEventListener("close", () => byId("close-help").blur());
}
