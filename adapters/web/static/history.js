// The home page's list of runs, kept current while any of them works.

import { api, download } from "./api.js";
import { $, duration, el, plural } from "./dom.js";
import { address } from "./run.js";

const POLL_MS = 250;
const NOUNS = { predict: "Prediction", validate: "Validation", annotate: "Annotation", train: "Model" };
const rows = new Map();
let polling;

function facts(run) {
  const messages = run.channels.reduce((sum, channel) => sum + channel.messages, 0);
  const age = (Date.now() - Date.parse(run.created)) / 1000;
  const score = run.report?.one_to_one.toFixed(1);
  const before = run.report?.baselines.before?.one_to_one.toFixed(1);
  return [
    run.model_title,
    messages && plural(messages, "message"),
    score && `one-to-one ${score}${run.task === "train" ? " on the held-back part" : ""}${before ? `, from ${before}` : ""}`,
    age < 90 ? "just now" : `${duration(age)} ago`,
  ];
}

function row(run, hooks) {
  const button = (text, click) => el("button", { type: "button", click }, text);
  async function remove() {
    const precious = run.state === "done" && { annotate: "labels", train: "model" }[run.task];
    if (precious && !confirm(`Delete the ${precious} of “${run.name}” for good?`)) return;
    await api(`runs/${run.id}`, { method: "DELETE" });
    await refreshHistory(hooks);
    if (run.task === "train") hooks.modelsChanged();
  }
  const done = run.state === "done";
  return el(
    "li",
    { class: `run ${run.state}` },
    el("span", { class: `task ${run.task}` }, NOUNS[run.task]),
    el(
      "div",
      {},
      done && run.task !== "train" ? el("a", { href: address(run) }, run.name) : el("b", {}, run.name),
      done && el("small", {}, facts(run).filter(Boolean).join(" · ")),
      run.state === "running" && [el("small", { class: "step" }), el("progress")],
      run.error && el("small", { class: "error" }, run.error),
      done && run.task === "train" && run.warnings.map((warning) => el("small", { class: "warning" }, warning)),
    ),
    el(
      "span",
      { class: "actions" },
      done && run.task === "train" && [
        button("Use", () => hooks.useModel(run.id)),
        button("Download", () => download(`runs/${run.id}/model`, `${run.name.replace(/\.\w+$/, "")}.model`)),
      ],
      button(run.state === "running" ? "Cancel" : "Delete", remove),
    ),
  );
}

/** Hooks: `finished(run)` when a run that was working ends, `useModel(name)` and `modelsChanged()`. */
export async function refreshHistory(hooks) {
  const runs = await api("runs");
  for (const run of runs) {
    const known = rows.get(run.id);
    if (known?.state !== run.state) rows.set(run.id, { state: run.state, node: row(run, hooks) });
    if (run.state === "running") {
      const { node } = rows.get(run.id);
      node.querySelector(".step").textContent = run.step;
      if (run.share) node.querySelector("progress").value = run.share;
      else node.querySelector("progress").removeAttribute("value");
    } else if (known?.state !== run.state) hooks.finished(run, Boolean(known));
  }
  // Rows stay in place while only their progress changes, so that a click on Cancel lands.
  const nodes = runs.map(({ id }) => rows.get(id).node);
  const list = $("#runs");
  if (nodes.length !== list.children.length || nodes.some((node, i) => node !== list.children[i])) list.replaceChildren(...nodes);
  $("#history").hidden = !runs.length;
  clearTimeout(polling);
  if (runs.some(({ state }) => state === "running")) polling = setTimeout(() => refreshHistory(hooks), POLL_MS);
}
