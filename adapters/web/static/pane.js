// A column of messages: in time order with reply arcs, or grouped under a heading for each conversation.

import { drawArcs } from "./arcs.js";
import { marker, paint } from "./conversations.js";
import { clock, day, duration, el, plural, svg } from "./dom.js";
import { VirtualList } from "./list.js";

const SILENCE_SECONDS = 3600;
const CODE = /\n?```(?:[\w+-]*\n)?([^`]+?)\n?```\n?|`([^`\n]+)`/;

/** A text with its code set apart and the matches of `pattern` marked. */
function formatted(text, pattern) {
  const marked = (plain) => (pattern ? plain.split(pattern).map((part, i) => (i % 2 ? el("mark", {}, part) : part)) : plain);
  return text.split(CODE).flatMap((part, i) => {
    if (!part) return [];
    return i % 3 ? el("code", { class: i % 3 === 1 && "block" }, marked(part)) : marked(part);
  });
}

export class Pane {
  /** A message's index, or minus a conversation's number for its heading. */
  rows = [];
  rowOf = [];
  selected = -1;
  /** What to highlight in texts: a regular expression with one group. */
  pattern = null;
  #arcsKey = null;

  /** Hooks: `pick(index)`, `pickHeading(conversation)`, `decorate(node, index)` and `scrolled()`. */
  constructor(section, hooks) {
    this.hooks = hooks;
    this.note = section.querySelector(".note");
    this.host = section.querySelector(".rows");
    this.list = new VirtualList(this.host, (row) => this.#render(row), () => this.#drawn());
    this.arcs = this.list.spacer.appendChild(svg("svg", { class: "arcs", "aria-hidden": "true" }));
  }

  showInOrder(channel, grouping, indexes = channel.text.map((_, index) => index)) {
    this.#show(channel, grouping, indexes, false);
  }

  showGrouped(channel, grouping, conversations = grouping.conversations.values()) {
    const rows = [];
    for (const { number, members } of conversations) {
      rows.push(-number);
      for (const index of members) rows.push(index);
    }
    this.#show(channel, grouping, rows, true);
    this.note.textContent = plural(rows.filter((index) => index < 0).length, "conversation");
  }

  has(index) {
    return this.rowOf[index] >= 0;
  }

  position(index) {
    return this.has(index) ? this.list.position(this.rowOf[index]) : undefined;
  }

  select(index, position) {
    this.selected = index;
    this.#arcsKey = null;
    this.list.refresh(this.rowOf[index], position);
  }

  /** Scrolls to where another pane with the same rows is. */
  follow({ list }) {
    const row = list.rowAt(list.top);
    if (Math.abs(this.list.position(row) - list.position(row)) >= 1) this.list.place(row, list.position(row));
  }

  /** The first and last message on screen. */
  visible() {
    const { list, rows } = this;
    return [list.top, list.top + this.host.clientHeight - 1].map((y) => rows[list.rowAt(y)]);
  }

  #show(channel, grouping, rows, grouped) {
    Object.assign(this, { channel, grouping, rows, grouped });
    this.rowOf = new Int32Array(channel.text.length).fill(-1);
    rows.forEach((index, row) => {
      if (index >= 0) this.rowOf[index] = row;
    });
    this.host.classList.toggle("grouped", grouped);
    this.host.classList.toggle("vacant", !rows.length);
    this.#arcsKey = null;
    const perLine = Math.max(20, (this.host.clientWidth - 150) / 7);
    const lines = (index) => Math.min(6, Math.ceil((channel.text[index].length + 10) / perLine));
    this.list.reset(rows.length, (row) => (rows[row] < 0 ? 60 : 8 + 20 * lines(rows[row])));
  }

  #drawn() {
    if (!this.channel) return;
    const { list } = this;
    const key = [list.first, list.last, list.window.style.top, list.offsets[list.last + 1]].join();
    if (this.grouped) this.arcs.replaceChildren();
    else if (key !== this.#arcsKey) drawArcs(this);
    this.#arcsKey = key;
    if (!this.rows.length) return;
    if (!this.grouped) this.note.textContent = `${day(this.channel.time[this.visible()[0]])} · UTC`;
    this.hooks.scrolled?.();
  }

  #render(row) {
    const index = this.rows[row];
    if (index < 0) return this.#heading(this.grouping.conversations.get(-index));
    const [time, next] = [index, this.rows[row + 1]].map((each) => this.channel.time[each]);
    if (this.grouped || !(next - time >= SILENCE_SECONDS)) return this.#message(index);
    const silence = el("small", { class: "silence" }, `${duration(next - time)} later · ${day(next)}`);
    return el("div", {}, this.#message(index), silence);
  }

  #heading(conversation) {
    const { author, names, time } = this.channel;
    const { members, look, title } = conversation;
    const people = [...new Set(members.map((index) => author[index]))];
    const who = people.slice(0, 3).map((person) => names[person]).join(", ");
    const facts = [
      plural(members.length, "message"),
      people.length > 3 ? `${who} +${people.length - 3}` : who,
      day(time[members[0]]),
      members.length > 1 && duration(time[members.at(-1)] - time[members[0]]),
    ];
    return el(
      "div",
      { class: `heading ${paint(look)}`, click: () => this.hooks.pickHeading?.(conversation) },
      el("div", {}, marker(), el("h3", { dir: "auto" }, title), el("small", {}, facts.filter(Boolean).join(" · "))),
    );
  }

  #message(index) {
    const { author, names, text, time } = this.channel;
    const conversation = this.grouping.of(index);
    const node = el(
      "div",
      {
        class: `message ${paint(conversation?.look)}`,
        "data-index": index,
        "aria-current": index === this.selected && "true",
        // Dragging over text to copy it is not a click.
        click: (event) => getSelection().isCollapsed && this.hooks.pick(index, event),
      },
      marker(),
      el("p", {}, el("bdi", {}, names[author[index]]), " ", formatted(text[index], this.pattern)),
      el("time", { title: day(time[index]) }, clock(time[index])),
    );
    node.classList.toggle("related", Boolean(conversation) && conversation === this.grouping.of(this.selected));
    this.hooks.decorate?.(node, index);
    return node;
  }
}

/** Adds a small label between a message's text and its time. */
export function badge(node, kind, text, title) {
  node.lastChild.before(el("span", { class: `badge ${kind}`, title }, text));
}

/** Selects a message in both panes and brings it level with where it stands in `from`. */
export function selectLevel(index, from, other, stay) {
  from.select(index, stay ? from.position(index) : undefined);
  other.select(index, from.position(index));
}

/** Shows the pane with this id, on a screen so narrow that it holds only one. */
export function bringForward(id) {
  document.querySelector(`.switch input[value=${id}]`).checked = true;
}
