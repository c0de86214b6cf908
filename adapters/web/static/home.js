// Choosing input, a task and a model, and starting the run.

import { api } from "./api.js";
import { $, el, figure, plural } from "./dom.js";
import { refreshHistory } from "./history.js";
import { address } from "./run.js";
import { settingsForm } from "./settings.js";

const form = $("#start");
const asked = new URLSearchParams(location.search);
const task = () => form.elements.task.value;
let models = [];
let readSettings = () => ({});
/** What to work on: `{files}`, each a `[path, File]`, or `{source}`, which is a run's id or "demo". */
let input = null;
/** The run started here, which opens by itself when it is done. */
let awaited = null;

const hooks = {
  finished(run, watched) {
    if (run.state !== "done" || !(watched || run.id === awaited)) return;
    if (run.task === "train") loadModels();
    else if (run.id === awaited) location.assign(address(run));
  },
  modelsChanged: loadModels,
  useModel(name) {
    if (task() === "train") form.elements.task.value = "predict";
    arrange(name);
    form.elements.model.focus();
  },
};

async function loadModels() {
  models = await api("models");
  arrange();
}

function arrange(wanted = form.elements.model.value || asked.get("model")) {
  const training = task() === "train";
  const offered = models.filter((model) => !training || model.trainable);
  const model = offered.find(({ name }) => name === wanted) ?? offered.find((model) => model.default) ?? offered[0];
  $("#go").textContent = form.querySelector("[name=task]:checked").dataset.verb;
  const { labels } = form.elements;
  $("#labels").hidden = task() === "predict";
  labels.querySelector("[value=none]").hidden = task() !== "annotate";
  if (labels.selectedOptions[0]?.hidden ?? true) labels.value = "file";
  if (!model) return;
  form.elements.model.replaceChildren(...offered.map(({ name, title }) => el("option", { value: name, selected: name === model.name }, title)));
  $("#about").textContent = model.about;
  $("#adapt").hidden = !(training && model.adaptable);
  const schemas = Object.entries(model.settings).filter(([name]) => training || model.tunable.includes(name));
  const shown = `${model.name} ${schemas.length}`;
  if ($("#settings").dataset.shown !== shown) readSettings = settingsForm($("#settings"), Object.fromEntries(schemas));
  $("#settings").dataset.shown = shown;
}

function choose(chosen, name, detail) {
  input = chosen;
  $("#drop").classList.add("filled");
  $("#chosen").replaceChildren(el("b", {}, name), el("small", {}, detail));
  $("#go").disabled = false;
}

function chooseFiles(files) {
  if (!files.length) return;
  const megabytes = files.reduce((sum, [, file]) => sum + file.size, 0) / 2 ** 20;
  const limit = Number(form.dataset.limit);
  if (megabytes > limit) {
    throw new Error(`That is ${figure(Math.ceil(megabytes))} MB and uploads end at ${figure(limit)} MB. Zip it, use the command line, or raise --max-upload.`);
  }
  const size = megabytes < 1 ? `${Math.ceil(megabytes * 1024)} kB` : `${megabytes.toFixed(1)} MB`;
  choose({ files }, files[0][0].split("/")[0], `${plural(files.length, "file")} · ${size}`);
  $("#go").focus();
}

async function filesUnder(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((...ends) => entry.file(...ends))]];
  const reader = entry.createReader();
  const entries = [];
  for (let batch; (batch = await new Promise((...ends) => reader.readEntries(...ends))).length; ) entries.push(...batch);
  return (await Promise.all(entries.map(filesUnder))).flat();
}

async function start({ files = [], source }) {
  const body = new FormData();
  body.set("task", task());
  if (form.elements.model.value) body.set("model", form.elements.model.value);
  body.set("settings", JSON.stringify(readSettings()));
  for (const name of ["adapt", "private"]) body.set(name, form.elements[name].checked);
  // The demo chat comes labelled, which would leave nothing to annotate.
  if (task() !== "predict") body.set("labels", source === "demo" && task() === "annotate" ? "none" : form.elements.labels.value);
  if (source) body.set("source", source);
  for (const name of ["encoding", "date_order"]) {
    if (form.elements[name].value) body.set(name, form.elements[name].value);
  }
  for (const [path, file] of files) body.append("files", file, path);
  $("#go").setAttribute("aria-busy", "true");
  try {
    awaited = (await api("runs", { method: "POST", body })).id;
  } finally {
    $("#go").removeAttribute("aria-busy");
  }
  await refreshHistory(hooks);
  $("#runs").firstChild?.scrollIntoView({ block: "nearest", behavior: "smooth" });
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (input) start(input);
});
form.addEventListener("change", ({ target }) => {
  if (target.type === "file") chooseFiles([...target.files].map((file) => [file.webkitRelativePath || file.name, file]));
  else if (target.name === "task" || target.name === "model") arrange();
});
$("#demo").addEventListener("click", () => form.reportValidity() && start({ source: "demo" }));
for (const button of document.querySelectorAll("[data-opens]")) {
  button.addEventListener("click", () => $(button.dataset.opens).click());
}

document.addEventListener("dragover", (event) => {
  event.preventDefault();
  $("#drop").classList.add("over");
});
document.addEventListener("dragleave", () => $("#drop").classList.remove("over"));
document.addEventListener("drop", async (event) => {
  event.preventDefault();
  $("#drop").classList.remove("over");
  const dropped = [...event.dataTransfer.items].filter(({ kind }) => kind === "file").map((item) => {
    const entry = item.webkitGetAsEntry();
    const file = item.getAsFile();
    return entry ? filesUnder(entry) : [[file.name, file]];
  });
  chooseFiles((await Promise.all(dropped)).flat());
});

for (const name of ["task", "labels"]) {
  if (asked.has(name)) form.elements[name].value = asked.get(name);
}
arrange();
loadModels().then(() => document.body.classList.add("ready"));
addEventListener("pageshow", () => refreshHistory(hooks));
if (asked.has("source")) {
  api(`runs/${encodeURIComponent(asked.get("source"))}`).then((run) =>
    choose({ source: run.id }, run.name, run.task === "annotate" ? "With your labels" : "From an earlier run"),
  );
}
