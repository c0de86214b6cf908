// Builds elements from values. Strings always become text nodes, so chat text can never be markup.

export const $ = (selector) => document.querySelector(selector);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

export const el = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** A table whose first column names its rows. */
export const table = (head, rows) =>
  el(
    "table",
    {},
    el("thead", {}, el("tr", {}, head.map((cell) => el("th", {}, cell)))),
    el("tbody", {}, rows.map((row) => el("tr", {}, row.map((cell, i) => el(i ? "td" : "th", {}, cell))))),
  );

export const figure = (number) => number.toLocaleString("en");
export const plural = (number, noun) => `${figure(number)} ${noun}${number === 1 ? "" : "s"}`;
export const capital = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

const DAY = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" });
export const day = (seconds) => DAY.format(seconds * 1000);
export const clock = (seconds) => new Date(seconds * 1000).toISOString().slice(11, 16);

export function duration(seconds) {
  if (seconds < 90) return `${Math.round(seconds)} s`;
  if (seconds < 5400) return `${Math.round(seconds / 60)} min`;
  if (seconds < 129600) return `${Math.round(seconds / 3600)} h`;
  return `${Math.round(seconds / 86400)} days`;
}

/** Runs `actions[key]` on a key press, except while the page loads, the user types or a dialog is open. */
export function onKeys(actions) {
  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (event.altKey || !$("body.ready") || $("dialog[open]")) return;
    if (target.matches("input:not([type=checkbox], [type=radio]), select, textarea")) {
      if (key === "Escape" || key === "Enter") target.blur();
      return;
    }
    if (key === "Enter" && target.matches("a, button")) return;
    if (key === " " && target.matches("a, button, input")) return;
    const letter = event.shiftKey && key.length === 1 ? key.toUpperCase() : key;
    const action = actions[event.ctrlKey || event.metaKey ? `Ctrl+${letter}` : letter];
    if (!action) return;
    event.preventDefault();
    action();
  });
  // A clicked control would otherwise keep the focus and swallow the next Enter.
  document.addEventListener("click", (event) => {
    if (event.detail && !$("dialog[open]")) setTimeout(() => $(":is(button, [type=radio], [type=checkbox]):focus")?.blur());
  });
}
