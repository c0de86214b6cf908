// Calls the REST API, asking for a key when the server wants one.

import { $, el } from "./dom.js";

// Unlike a cookie, this is never sent on another site's behalf, nor to another port of the same host.
const KEY = "unbraid-key";
let asking = null;

function askForKey() {
  const dialog = $("#key");
  dialog.querySelector(".error").hidden = !localStorage.getItem(KEY);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      localStorage.setItem(KEY, dialog.querySelector("input").value.replace(/[^!-~]/g, ""));
      resolve();
    };
  }).finally(() => (asking = null));
}

export async function send(path, options = {}) {
  const key = localStorage.getItem(KEY);
  const headers = { ...options.headers, ...(key && { Authorization: `Bearer ${key}` }) };
  const response = await fetch(path, { ...options, headers }).catch((error) => {
    throw error.name === "AbortError" ? error : new Error("The server does not answer. Is `unbraid serve` still running?");
  });
  if (response.status !== 401) return response;
  await (asking ??= askForKey());
  return send(path, options);
}

async function succeed(path, options) {
  const response = await send(`/api/${path}`, options);
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

export async function api(path, options) {
  const response = await succeed(path, options);
  return response.status === 204 ? null : response.json();
}

export async function download(path, name) {
  const href = URL.createObjectURL(await (await succeed(path)).blob());
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function toast(error) {
  if (error?.name === "AbortError") return;
  const notice = el("p", { class: "toast", click: () => notice.remove() }, error.message);
  $("#toasts").replaceChildren(notice);
  setTimeout(() => notice.remove(), 12_000);
}
addEventListener("unhandledrejection", (event) => toast(event.reason));
addEventListener("error", toast);

$("#forget-key").hidden = !localStorage.getItem(KEY);
$("#forget-key").addEventListener("click", () => {
  localStorage.removeItem(KEY);
  location.assign("/");
});
