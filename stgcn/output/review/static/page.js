// What every other script uses: the page's data, times as text, elements and canvases. Users' words stay text.
"use strict";

const byId = (id) => document.getElementById(id);

/** What stgcn/output/review/page.py wrote. */
const PAGE = JSON.parse(byId("data").textContent);

/** In place of an id, for a table's row whose person is not seen. */
const NOBODY = 0;

const MESSAGE_MILLISECONDS = 3500;

/** An edit that cannot be made. Its message is for the user. */
class Refusal extends Error {}

const clamp = (value, low, high) => Math.max(low, Math.min(value, high));
const toMilliseconds = (seconds) => Math.round(seconds * 1000) / 1000;
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** The index of the first item that passes a test which all later items pass too; or the length. */
function firstIndex(items, test) {
  let low = 0;
  let high = items.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (test(items[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Such as 1:05.20, or 1:01:05.20. */
function clockText(time, decimals = 2) {
  const rounded = Number(time.toFixed(decimals));
  const hours = Math.floor(rounded / 3600);
  const minutes = Math.floor(rounded / 60) % 60;
  const seconds = (rounded % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0");
  return hours ? `${hours}:${String(minutes).padStart(2, "0")}:${seconds}` : `${minutes}:${seconds}`;
}

/** `children` are elements or text. */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** Leaves alone what is right already, so that the browser need not lay the page out again. */
function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/** A colour or a font from style.css, for drawing on a canvas. */
const styled = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

const THEME = {
  text: styled("text"),
  faint: styled("faint"),
  line: styled("line"),
  panel: styled("panel"),
  raised: styled("raised"),
  ground: styled("ground"),
  accent: styled("accent"),
  doubt: styled("doubt"),
  playhead: styled("playhead"),
  font: styled("font"),
};

/** The canvas's context: cleared, as sharp as the screen, and measured in CSS pixels. */
function freshContext(canvas) {
  const width = Math.round(canvas.clientWidth * devicePixelRatio);
  const height = Math.round(canvas.clientHeight * devicePixelRatio);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d");
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, canvas.clientWidth, canvas.clientHeight);
  context.textBaseline = "middle";
  return context;
}

/** As much of the text as there is room for, with an ellipsis for the rest. */
function fitted(context, text, room) {
  if (context.measureText(text).width <= room) return text;
  const characters = [...text];
  const shortened = (length) => `${characters.slice(0, length).join("")}…`;
  const tooMany = firstIndex([...characters.keys()], (length) => context.measureText(shortened(length)).width > room);
  return tooMany > 1 ? shortened(tooMany - 1) : "";
}

let messageTimer;

/** Show a line over the video for a moment. */
function say(text) {
  byId("message").textContent = text;
  byId("message").classList.add("shown");
  clearTimeout(messageTimer);
  messageTimer = setTimeout(() => byId("message").classList.remove("shown"), MESSAGE_MILLISECONDS);
}

/** Do something that the user asked for, and say why if it is refused. */
async function attempt(action) {
  try {
    await action();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    say(error.message);
  }
  redraw();
}
