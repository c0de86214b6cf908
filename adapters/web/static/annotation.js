// Labelling from the keyboard. The model's guesses are shown hollow and become labels only when accepted.

import { api } from "./api.js";
import { COLOURS, Grouping, marker, paint } from "./conversations.js";
import { $, clamp, el, figure, onKeys, plural } from "./dom.js";
import { Labels } from "./labels.js";
import { Pane, badge } from "./pane.js";
import { openRun } from "./run.js";
import { basisBadge, literal } from "./viewer.js";

const KEYS = 9;
const opened = [];
let channel, labels, grouping, byDoubt;
let cursor = 0;
/** The conversation number on each digit key. */
let keys = [];

const guessing = () => $("#guesses").checked;
const doubtFirst = () => $("#order input:checked").value === "doubt";
const unlabelled = (index) => !labels.numbers[index];
const everything = () => labels.numbers.map((_, index) => index);

const pane = new Pane($("#first"), {
  pick(index, event) {
    if (event.target.matches(".marker") && index !== cursor && grouping.of(index)) label(grouping.numbers[index]);
    else move(index, pane.position(index));
  },
  decorate(node, index) {
    const key = keys.indexOf(grouping.numbers[index]) + 1;
    node.classList.toggle("guess", unlabelled(index));
    if (channel.native[index] || (guessing() && unlabelled(index))) basisBadge(node, channel, index);
    if (key && index !== cursor) badge(node, "key", key, `Press ${key} to join this conversation`);
  },
});

// A guess follows its parent, so correcting one message carries along the unlabelled replies beneath it.
// With n messages, the file's own labels run up to n, guesses up to 2n, and new conversations beyond.
function regroup() {
  const numbers = Int32Array.from(labels.numbers);
  const guesses = guessing();
  channel.parent.forEach((parent, index) => {
    if (parent >= 0 && (guesses || channel.native[index])) numbers[index] ||= numbers[parent];
    else if (guesses) numbers[index] ||= numbers.length + channel.conversation[index];
  });
  pane.grouping = grouping = new Grouping(numbers, {});
  const done = labels.numbers.reduce((sum, number) => sum + Boolean(number), 0);
  $("#summary").textContent = `${figure(done)} of ${plural(numbers.length, "message")} labelled`;
  $("#progress").value = done / numbers.length;
  $("#accept-all").disabled = !guessing() || done === numbers.length;
}

// The conversations nearest the cursor, or those that the search finds. Each keeps its key while it stays.
function chooseKeys() {
  const query = $("#search").value.trim();
  const pattern = (pane.pattern = query ? literal(query) : null);
  const near = new Map();
  const consider = (index) => {
    const number = grouping.numbers[index];
    if (!number || near.has(number) || near.size === KEYS) return;
    if (!pattern || pattern.test(`${channel.names[channel.author[index]]} ${channel.text[index]}`)) near.set(number, index);
  };
  // The cursor's own guess may be older than the nine latest conversations.
  const { members } = grouping.of(cursor) ?? {};
  if (members?.[0] < cursor) consider(members.findLast((index) => index < cursor));
  for (let index = cursor - 1; index >= 0 && near.size < KEYS; index--) consider(index);
  for (let index = cursor + 1; index < labels.numbers.length && near.size < KEYS; index++) {
    if (!unlabelled(index)) consider(index);
  }
  const fresh = [...near.keys()].filter((number) => !keys.includes(number)).reverse();
  keys = Array.from({ length: KEYS }, (_, key) => (near.has(keys[key]) ? keys[key] : fresh.shift()));
  $("#choices").replaceChildren(...keys.flatMap((number, key) => (number ? [choice(key, number, near.get(number))] : [])));
}

function choice(key, number, nearest) {
  const { members } = grouping.conversations.get(number);
  const line = (index) => el("span", {}, el("bdi", {}, channel.names[channel.author[index]]), " ", channel.text[index].slice(0, 200));
  return el(
    "button",
    { class: `choice ${paint(number)}`, "aria-pressed": String(grouping.numbers[cursor] === number), click: () => label(number) },
    el("kbd", {}, key + 1),
    marker(),
    el("div", {}, line(members[0]), nearest !== members[0] && line(nearest)),
    el("small", {}, figure(members.length)),
  );
}

function move(index, position) {
  if (index === undefined) return;
  cursor = clamp(index, 0, labels.numbers.length - 1);
  chooseKeys();
  pane.select(cursor, position);
  $("#new").setAttribute("aria-pressed", String(grouping.of(cursor)?.members[0] === cursor));
  $("#accept").disabled = !grouping.of(cursor);
}

function nextUnlabelled() {
  if (doubtFirst()) return byDoubt.find(unlabelled);
  const next = labels.numbers.indexOf(0, cursor + 1);
  return next < 0 ? everything().find(unlabelled) : next;
}

function edit(changes, then = () => cursor) {
  labels.edit(changes, cursor);
  regroup();
  move(then());
}

function label(number) {
  if (!number) return;
  $("#search").value = "";
  edit([[cursor, number]], () => (doubtFirst() ? (nextUnlabelled() ?? cursor) : cursor + 1));
}

// In a colour that the fewest conversations on the keys have.
function openConversation() {
  const highest = labels.numbers.reduce((a, b) => Math.max(a, b), 2 * labels.numbers.length);
  const wearers = (number) => keys.filter((other) => other % COLOURS === number % COLOURS).length;
  const unused = Array.from({ length: COLOURS }, (_, step) => highest + 1 + step);
  label(unused.reduce((best, number) => (wearers(number) < wearers(best) ? number : best)));
}

function travel(step) {
  const index = labels[step]();
  regroup();
  move(index ?? cursor);
}

const acceptUpTo = (end) =>
  edit(everything().slice(0, end).filter(unlabelled).map((index) => [index, grouping.numbers[index]]));

const buttons = {
  accept: () => label(grouping.numbers[cursor]),
  new: openConversation,
  same: () => label(grouping.numbers[cursor - 1]),
  remove: () => edit([[cursor, 0]]),
  skip: () => move(nextUnlabelled()),
  undo: () => travel("undo"),
  redo: () => travel("redo"),
  "accept-above": () => acceptUpTo(cursor + 1),
  "accept-all": () => acceptUpTo(Infinity),
};
for (const [id, action] of Object.entries(buttons)) $(`#${id}`).addEventListener("click", action);
onKeys({
  ...Object.fromEntries(Array.from({ length: KEYS }, (_, key) => [key + 1, () => label(keys[key])])),
  Enter: buttons.accept,
  " ": buttons.accept,
  n: buttons.new,
  s: buttons.same,
  x: buttons.remove,
  Backspace: buttons.remove,
  ".": buttons.skip,
  A: buttons["accept-above"],
  u: buttons.undo,
  "Ctrl+z": buttons.undo,
  U: buttons.redo,
  "Ctrl+Z": buttons.redo,
  j: () => move(cursor + 1),
  k: () => move(cursor - 1),
  ArrowDown: () => move(cursor + 1),
  ArrowUp: () => move(cursor - 1),
  "/": () => $("#search").focus(),
});

const PREFERENCES = "unbraid-annotation";
const preferences = JSON.parse(localStorage.getItem(PREFERENCES)) ?? { guesses: true, order: "time" };
$("#guesses").checked = preferences.guesses;
$(`#order input[value=${preferences.order}]`).checked = true;
$("#preferences").addEventListener("change", (event) => {
  localStorage.setItem(PREFERENCES, JSON.stringify({ guesses: guessing(), order: $("#order input:checked").value }));
  regroup();
  move(event.target.value === "doubt" ? (nextUnlabelled() ?? cursor) : cursor);
});
$("#search").addEventListener("input", () => move(cursor));
addEventListener("beforeunload", (event) => opened.every((each) => each.saved) || event.preventDefault());

function told(state, problem) {
  $("#saved").dataset.state = state;
  $("#saved").textContent = { saving: "Saving…", saved: "Saved", failed: `Not saved yet. ${problem}` }[state];
}

const settled = () => Promise.all(opened.map((each) => each.settled()));

async function show(shown, _, path) {
  await settled();
  const numbers = await api(`${path}/labels`);
  channel = shown;
  labels = new Labels(numbers, `${path}/labels`, told);
  opened.push(labels);
  byDoubt = everything().sort((a, b) => channel.confidence[a] - channel.confidence[b]);
  keys = [];
  // Unlabelled messages before the first label are context, so work resumes after it.
  cursor = numbers.findIndex(Boolean);
  cursor = nextUnlabelled() ?? 0;
  regroup();
  pane.showInOrder(channel, grouping);
  move(cursor);
  told("saved");
}

openRun("annotate", show, settled);
