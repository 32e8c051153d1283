// The dialog in which a label or a person is chosen, by typing or from a list.
"use strict";

const MOST_CHOICES = 200; // that are listed at once; typing finds the others

/**
 * Gives the value of the choice that is taken, or null.
 * `choicesFor` turns what is typed into a list of { value, text, note, colour }.
 */
function pick(title, placeholder, choicesFor) {
  const dialog = byId("picker");
  const input = byId("picker-text");
  const list = byId("picker-list");
  const { promise, resolve } = Promise.withResolvers();
  let choices = [];
  let active = 0;

  function activate(index) {
    list.children[active]?.setAttribute("aria-selected", "false");
    active = clamp(index, 0, choices.length - 1);
    list.children[active]?.setAttribute("aria-selected", "true");
    list.children[active]?.scrollIntoView({ block: "nearest" });
    input.setAttribute("aria-activedescendant", `choice-${active}`);
  }

  function finish(value) {
    dialog.close();
    input.blur();
    resolve(value);
  }

  function fill() {
    choices = choicesFor(input.value.trim()).slice(0, MOST_CHOICES);
    const items = choices.map(({ value, text, note = "", colour }, index) => {
      const swatch = element("i", "");
      swatch.style.background = colour;
      const item = element("li", "", swatch, element("span", "", text), element("small", "", note));
      item.id = `choice-${index}`;
      item.setAttribute("role", "option");
      item.onclick = () => finish(value);
      return item;
    });
    list.replaceChildren(...items);
    activate(0);
  }

  input.oninput = fill;
  dialog.oncancel = () => finish(null);
  dialog.onpointerdown = (event) => {
    const box = dialog.getBoundingClientRect();
    if (event.x < box.left || event.x > box.right || event.y < box.top || event.y > box.bottom) finish(null);
  };
  dialog.onkeydown = (event) => {
    if (event.isComposing) return;
    if (event.key === "ArrowDown") activate(active + 1);
    else if (event.key === "ArrowUp") activate(active - 1);
    else if (event.key === "Enter" && choices.length) finish(choices[active].value);
    else return;
    event.preventDefault();
    event.stopPropagation();
  };
  byId("picker-title").textContent = title;
  Object.assign(input, { value: "", placeholder });
  dialog.showModal();
  fill();
  return promise;
}

/** The labels that were last chosen, the latest first. */
let recentLabels = [];

async function pickLabel(title) {
  const inUse = labelsOf(recordings.flatMap((recording) => recording.state.segments));
  const known = [...new Set([...recentLabels, ...inUse, ...PAGE.labels, PAGE.unknown, ""])];
  const notes = new Map([
    [PAGE.unknown, "background"],
    ["", "not used in training"],
  ]);
  const choiceOf = (label) => ({
    value: label,
    text: labelText(label),
    note: notes.get(label),
    colour: labelColours.get(label) ?? THEME.line,
  });

  const label = await pick(title, "Type a label, old or new", (typed) => {
    const key = labelKey(typed);
    const same = known.filter((other) => other && labelKey(other) === key);
    const starting = known.filter((other) => labelKey(labelText(other)).startsWith(key));
    const containing = known.filter((other) => labelKey(labelText(other)).includes(key));
    const choices = [...new Set([...same, ...starting, ...containing])].slice(0, MOST_CHOICES - 1).map(choiceOf);
    if (key && !same.length) choices.push({ ...choiceOf(typed), note: "new label" });
    return choices;
  });
  if (label !== null) recentLabels = [...new Set([label, ...recentLabels])];
  return label;
}
