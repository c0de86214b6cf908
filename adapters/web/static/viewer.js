// The prediction view, shared by the served page and the self-contained file.

import { Grouping } from "./conversations.js";
import { $, el, figure, onKeys, plural } from "./dom.js";
import { Pane, badge, bringForward, selectLevel } from "./pane.js";
import { Timeline } from "./timeline.js";

const DOUBTFUL_BELOW = 0.6;

/** A case-blind regular expression, with one group, for text that the user typed. */
export const literal = (text) => new RegExp(`(${text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")})`, "iu");

/** Shows that a native reply decided, or else the model's confidence if it is low or the message is selected. */
export function basisBadge(node, { native, confidence }, index) {
  const doubt = confidence[index] < DOUBTFUL_BELOW;
  if (native[index]) badge(node, "native", "↩", "A native reply, or in a thread");
  else if (doubt || node.hasAttribute("aria-current")) {
    badge(node, doubt ? "doubt" : "", `${Math.floor(confidence[index] * 100 + 1e-6)}%`, "The model's confidence");
  }
}

/** Wires the page up and returns the function that shows a channel. */
export function startViewer() {
  let channel, grouping;
  let only = null;
  const doubtful = (index) => channel.confidence[index] < DOUBTFUL_BELOW;
  const decorate = (node, index) => basisBadge(node, channel, index);

  const inOrder = new Pane($("#first"), {
    decorate,
    pick(index) {
      selectLevel(index, inOrder, grouped, true);
      bringForward("second");
    },
    scrolled: () => timeline.follow(inOrder.visible()),
  });
  const grouped = new Pane($("#second"), {
    decorate,
    pick(index) {
      const position = grouped.position(index);
      if (!inOrder.has(index)) clearFilters();
      grouped.select(index, position);
      inOrder.select(index, position);
      bringForward("first");
    },
    pickHeading(conversation) {
      only = only === conversation ? null : conversation;
      filter();
    },
  });
  const timeline = new Timeline($("#timeline"), (index) => {
    if (!inOrder.has(index)) clearFilters();
    selectLevel(index, inOrder, grouped);
  });

  // The left keeps the messages that match; the right keeps their whole conversations, for context.
  function filter() {
    const query = $("#search").value.trim();
    const pattern = (inOrder.pattern = grouped.pattern = query ? literal(query) : null);
    const person = $("#person").value;
    const smallest = Number($("#smallest").value);
    const tests = [
      pattern && ((index) => pattern.test(channel.text[index]) || pattern.test(channel.names[channel.author[index]])),
      person && ((index) => channel.author[index] === Number(person)),
      smallest > 1 && ((index) => grouping.of(index).members.length >= smallest),
      $("#doubtful").checked && doubtful,
      only && ((index) => grouping.of(index) === only),
    ].filter(Boolean);
    const kept = tests.reduce((indexes, test) => indexes.filter(test), channel.text.map((_, index) => index));
    inOrder.showInOrder(channel, grouping, kept);
    grouped.showGrouped(channel, grouping, tests.length ? new Set(kept.map((index) => grouping.of(index))) : undefined);
    $("#clear").hidden = !tests.length;
    $("#clear").textContent = `${figure(kept.length)} of ${figure(channel.text.length)} · show all`;
    if (inOrder.has(inOrder.selected)) selectLevel(inOrder.selected, inOrder, grouped);
  }

  function clearFilters() {
    $("#filters").reset();
    only = null;
    filter();
  }

  function step(by, wanted = () => true) {
    const { rows, rowOf, selected } = inOrder;
    let row = inOrder.has(selected) ? rowOf[selected] + by : rowOf[inOrder.visible()[0]];
    while (row in rows && !wanted(rows[row])) row += by;
    if (row in rows) selectLevel(rows[row], inOrder, grouped);
  }
  const sameConversation = (index) => inOrder.selected < 0 || grouping.of(index) === grouping.of(inOrder.selected);

  $("#filters").addEventListener("input", filter);
  $("#filters").addEventListener("submit", (event) => event.preventDefault());
  $("#clear").addEventListener("click", clearFilters);
  onKeys({
    j: () => step(1),
    k: () => step(-1),
    ArrowDown: () => step(1),
    ArrowUp: () => step(-1),
    J: () => step(1, sameConversation),
    K: () => step(-1, sameConversation),
    n: () => step(1, doubtful),
    p: () => step(-1, doubtful),
    "/": () => $("#search").focus(),
    Escape: clearFilters,
  });

  return (shown) => {
    channel = shown;
    grouping = new Grouping(channel.conversation, channel.titles, channel.parent);
    inOrder.selected = grouped.selected = -1;
    const people = channel.names.map((name, person) => el("option", { value: person }, name));
    people.sort((a, b) => a.text.localeCompare(b.text));
    $("#person").replaceChildren(el("option", { value: "" }, "Everyone"), ...people);
    $("#doubts").textContent = figure(channel.text.filter((_, index) => doubtful(index)).length);
    $("#summary").textContent = `${plural(channel.text.length, "message")} in ${plural(grouping.conversations.size, "conversation")}`;
    timeline.show(channel, grouping);
    clearFilters();
  };
}

/** Fills the channel menu, shows the busiest channel or the one in the address, and follows the menu. */
export function chooseChannel(channels, show) {
  const menu = $("#channel");
  menu.append(...channels.map(({ name, messages }) => el("option", {}, `${name} (${figure(messages)})`)));
  menu.hidden = channels.length < 2;
  const asked = location.hash.slice(1);
  const busiest = channels.reduce((best, { messages }, i) => (messages > channels[best].messages ? i : best), 0);
  menu.selectedIndex = /^\d+$/.test(asked) && asked in channels ? Number(asked) : busiest;
  menu.addEventListener("change", () => {
    history.replaceState(null, "", `#${menu.selectedIndex}`);
    menu.blur();
    show(menu.selectedIndex);
  });
  return show(menu.selectedIndex);
}
