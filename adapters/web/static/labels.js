// One channel's labels: edits, undo, and saving each edit as it is made.

import { api } from "./api.js";

const RETRY_MS = 3000;
// Browsers finish a request of up to 64 kB after the page has closed.
const KEEPALIVE_BYTES = 60_000;

export class Labels {
  #done = [];
  #undone = [];
  #unsaved = new Map();
  #saving = null;

  /** `numbers` has a conversation number for each message, or 0. `told(state)` hears how saving goes. */
  constructor(numbers, path, told) {
    Object.assign(this, { numbers, path, told });
  }

  get saved() {
    return !this.#saving;
  }

  /** Applies `[index, number]` pairs as one step that can be undone, made with the cursor at `cursor`. */
  edit(changes, cursor) {
    if (changes.every(([index, number]) => this.numbers[index] === number)) return;
    this.#done.push({ cursor, changes: this.#apply(changes) });
    this.#undone = [];
  }

  /** Returns where the cursor stood for that step, or undefined if there is none. */
  undo() {
    return this.#reverse(this.#done, this.#undone);
  }

  redo() {
    return this.#reverse(this.#undone, this.#done);
  }

  settled() {
    return this.#saving;
  }

  #reverse(from, to) {
    const step = from.pop();
    if (step) to.push({ cursor: step.cursor, changes: this.#apply(step.changes) });
    return step?.cursor;
  }

  #apply(changes) {
    const before = changes.map(([index]) => [index, this.numbers[index]]);
    for (const [index, number] of changes) {
      this.numbers[index] = number;
      this.#unsaved.set(index, number);
    }
    this.#saving ??= this.#save();
    return before;
  }

  // One request at a time, so that edits arrive in the order they were made.
  async #save() {
    this.told("saving");
    while (this.#unsaved.size) {
      const batch = this.#unsaved;
      this.#unsaved = new Map();
      const body = JSON.stringify(Object.fromEntries(batch));
      try {
        await api(this.path, { method: "PATCH", body, keepalive: body.length < KEEPALIVE_BYTES });
      } catch (error) {
        this.#unsaved = new Map([...batch, ...this.#unsaved]);
        this.told("failed", error.message);
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    }
    this.#saving = null;
    this.told("saved");
  }
}
