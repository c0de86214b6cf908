// What the three pages that show a finished run share: finding it, its header and its downloads.

import { api, download } from "./api.js";
import { $, el } from "./dom.js";
import { chooseChannel } from "./viewer.js";

const PAGES = { predict: "prediction", validate: "validation", annotate: "annotation" };
export const address = (run) => `/${PAGES[run.task]}/${run.id}`;

/**
 * Opens the run in the address, or else the latest of this task, and calls `show(channel, run, path)` for
 * each channel that the user chooses. `settled()` is awaited before anything reads the run's labels.
 */
export async function openRun(task, show, settled = () => {}) {
  const id = location.pathname.split("/")[2];
  const run = (await api("runs")).find((run) => run.task === task && run.state === "done" && (!id || run.id === id));
  if (!run) {
    document.body.classList.add("nothing");
    return;
  }
  history.replaceState(null, "", address(run) + location.hash);
  document.title = `${run.name} · ${document.title}`;
  $("#name").textContent = run.name;
  $("#model").textContent = run.model_title;
  $("#warnings").append(...run.warnings.map((warning) => el("li", {}, warning)));

  for (const link of document.querySelectorAll(".bench a.button")) {
    link.href += `&${new URLSearchParams({ source: run.id, model: run.model })}`;
    link.addEventListener("click", async (event) => {
      event.preventDefault();
      await settled();
      location.assign(link.href);
    });
  }
  for (const button of document.querySelectorAll("#download button[data-format]")) {
    button.addEventListener("click", async () => {
      const { format, extension } = button.dataset;
      const anonymize = $("#anonymize").checked;
      const stem = anonymize ? "anonymized" : run.name.replace(/\.\w+$/, "");
      button.setAttribute("aria-busy", "true");
      try {
        await settled();
        await download(`runs/${run.id}/download?format=${format}&anonymize=${anonymize}`, `${stem}-${PAGES[task]}${extension}`);
        $("#download").hidePopover();
      } finally {
        button.removeAttribute("aria-busy");
      }
    });
  }
  await chooseChannel(run.channels, async (number) => {
    const path = `runs/${run.id}/channels/${number}`;
    const channel = await api(path);
    if (number === $("#channel").selectedIndex) await show(channel, run, path);
  });
  document.body.classList.add("ready");
}
