// Found beside gold. A found conversation wears the marker of the gold one that it is paired with.

import { Grouping } from "./conversations.js";
import { $, capital, el, figure, onKeys, plural, table } from "./dom.js";
import { Pane, badge, bringForward, selectLevel } from "./pane.js";
import { openRun } from "./run.js";

let channel, found, gold;
let disagreements = [];

const disagrees = (index) => channel.gold[index] && channel.paired[channel.conversation[index]] !== channel.gold[index];

function decorate(node, index) {
  node.classList.toggle("context", !channel.gold[index]);
  node.classList.toggle("wrong", Boolean(disagrees(index)));
  if (disagrees(index)) badge(node, "wrong", "≠", "The model and the gold labels disagree");
}

const picking = (other) => (index) => {
  const [from, to] = other === "second" ? [foundPane, goldPane] : [goldPane, foundPane];
  selectLevel(index, from, to, true);
  bringForward(other);
  count();
};
const foundPane = new Pane($("#first"), { decorate, pick: picking("second") });
const goldPane = new Pane($("#second"), { decorate, pick: picking("first") });

// In time order the two sides scroll as one.
for (const [leader, follower] of [[foundPane, goldPane], [goldPane, foundPane]]) {
  leader.host.addEventListener("scroll", () => leader.grouped || follower.follow(leader));
}

function count() {
  const place = disagreements.indexOf(foundPane.selected) + 1;
  $("#disagreements").textContent = `${place ? `${figure(place)} of ` : ""}${plural(disagreements.length, "disagreement")}`;
}

function jump(by) {
  const { selected } = foundPane;
  const next =
    by > 0
      ? (disagreements.find((index) => index > selected) ?? disagreements[0])
      : (disagreements.findLast((index) => index < selected) ?? disagreements.at(-1));
  if (next === undefined) return;
  selectLevel(next, foundPane, goldPane);
  if ($(".switch input[value=third]").checked) bringForward("first");
  count();
}

function arrange() {
  const scored = channel.gold.flatMap((number, index) => (number ? [index] : []));
  if ($("#order input:checked").value === "time") {
    const stretch = channel.gold.map((_, index) => index).slice(scored[0], scored.at(-1) + 1);
    foundPane.showInOrder(channel, found, stretch);
    goldPane.showInOrder(channel, gold, stretch);
  } else {
    foundPane.showGrouped(channel, found, new Set(scored.map((index) => found.of(index))));
    goldPane.showGrouped(channel, gold);
  }
  if (foundPane.selected >= 0) selectLevel(foundPane.selected, foundPane, goldPane);
}

const percent = (value) => value?.toFixed(1) ?? "–";

function showScores(scores) {
  const { titles, gap, baselines, pairs, seconds, messages_per_second } = scores;
  const columns = [scores, ...Object.values(baselines), gap];
  const rows = Object.entries(titles)
    .filter(([key]) => scores[key] !== null)
    .map(([key, title]) => {
      const best = Math.max(...columns.map((column) => column[key]));
      return [title, ...columns.map((column) => el(column[key] === best ? "b" : "span", {}, percent(column[key])))];
    });
  const lead = scores.one_to_one - gap.one_to_one;
  const section = (title, ...content) => el("section", {}, el("h3", {}, title), content);
  $("#scores").replaceChildren(
    el(
      "p",
      { class: "headline" },
      el("strong", {}, percent(scores.one_to_one)),
      el("span", {}, "one-to-one", el("small", { class: lead < 0 ? "worse" : "better" }, `${lead < 0 ? "−" : "+"}${percent(Math.abs(lead))} against the gap rule`)),
    ),
    section(
      "Scores, in percent",
      table(
        ["", "Model", ...Object.keys(baselines), "gap"],
        [...rows, [`Conversations, of ${figure(scores.gold_conversations)}`, ...columns.map((column) => figure(column.found_conversations))]],
      ),
    ),
    section(
      "Pair classifier",
      Object.keys(pairs).length
        ? table(
            ["Features", "Accuracy", "Precision", "Recall", "F1"],
            Object.entries(pairs).map(([group, { accuracy, precision, recall, f }]) => [capital(group), ...[accuracy, precision, recall, f].map(percent)]),
          )
        : el("small", {}, "Only the classic model has one."),
    ),
    section(
      "Time",
      table(["Step", "Seconds"], Object.entries(seconds).map(([step, taken]) => [capital(step), taken.toFixed(3)])),
      el("small", {}, `${figure(Math.round(messages_per_second))} messages a second`),
    ),
  );
  $("#summary").textContent = plural(scores.messages, "labelled message");
}

$("#order").addEventListener("change", arrange);
$("#next").addEventListener("click", () => jump(1));
$("#previous").addEventListener("click", () => jump(-1));
onKeys({ n: () => jump(1), p: () => jump(-1) });

openRun("validate", (shown, run) => {
  channel = shown;
  gold = new Grouping(channel.gold, channel.gold_titles);
  const look = (number) => channel.paired[number] ?? number + gold.conversations.size;
  found = new Grouping(channel.conversation, channel.titles, channel.parent, look);
  disagreements = channel.gold.flatMap((_, index) => (disagrees(index) ? [index] : []));
  foundPane.selected = goldPane.selected = -1;
  showScores(run.report);
  arrange();
  count();
});
