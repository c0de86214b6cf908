// A scrolling list that keeps only the visible rows in the document. Rows may have any height: each starts
// as an estimate and is measured when first shown.

import { clamp, el } from "./dom.js";

const OVERSCAN = 240;
// Browsers cap an element's height. A taller list is mapped on to this much scroll bar.
const TALLEST = 15e6;

export class VirtualList {
  #nodes = new Map();
  #heights = new Float64Array(0);
  #scrolled = 0;
  offsets = new Float64Array(1);
  top = 0;
  first = 0;
  last = -1;

  /** `render(row)` makes a row's element; `drawn()` is told after the visible rows change or move. */
  constructor(host, render, drawn) {
    Object.assign(this, { host, render, drawn });
    this.window = el("div", { class: "window" });
    this.spacer = el("div", { class: "spacer" }, this.window);
    host.append(this.spacer);
    host.addEventListener("scroll", () => {
      if (host.scrollTop === this.#scrolled) return;
      this.top = host.scrollTop * this.#scale();
      this.#draw();
    });
    new ResizeObserver(() => this.#draw()).observe(host);
  }

  get length() {
    return this.#heights.length;
  }

  reset(length, estimate) {
    this.#heights = new Float64Array(length).map((_, row) => estimate(row));
    this.offsets = new Float64Array(length + 1);
    this.#sum(0);
    this.top = 0;
    this.refresh();
  }

  /** Renders the rows anew, and reveals `row` if there is one. */
  refresh(row = -1, position = undefined) {
    this.#nodes.clear();
    this.window.replaceChildren();
    if (row < 0) this.#draw();
    else this.#reveal(row, position);
  }

  /** How far below the top of the box a row starts. */
  position(row) {
    return this.offsets[row] - this.top;
  }

  /** Scrolls a row to `position`, or without one only as far as it takes to show it with some context. */
  #reveal(row, position) {
    const room = this.host.clientHeight;
    if (position === undefined) {
      const now = this.position(row);
      const near = now > -room / 2 && now < room * 1.5;
      position = near ? clamp(now, room * 0.15, room * 0.75 - this.#heights[row]) : room * 0.45;
    }
    this.place(row, clamp(position, 0, room - this.#heights[row]));
  }

  place(row, position) {
    this.#draw(row, -position);
  }

  rowAt(y) {
    let [low, high] = [0, this.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.offsets[middle] <= y) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  #scale() {
    const [total, room] = [this.offsets[this.length], this.host.clientHeight];
    return total > TALLEST ? (total - room) / (TALLEST - room) : 1;
  }

  #sum(from) {
    const [offsets, heights] = [this.offsets, this.#heights];
    for (let row = from; row < heights.length; row++) offsets[row + 1] = offsets[row] + heights[row];
  }

  // The anchor row stays where it is on screen while estimates around it give way to measurements.
  #draw(anchor = this.rowAt(this.top), within = this.top - this.offsets[anchor]) {
    const { host, offsets } = this;
    const room = host.clientHeight;
    const atEnd = offsets[anchor] + within > Math.max(0, offsets[this.length] - room - 1);
    let passes = 0;
    do {
      const end = offsets[this.length] - room;
      this.top = clamp(atEnd ? end : offsets[anchor] + within, 0, end);
      this.#mount(this.rowAt(this.top - OVERSCAN), Math.min(this.length - 1, this.rowAt(this.top + room + OVERSCAN)));
    } while (passes++ < 6 && this.#measure());
    this.spacer.style.height = `${Math.min(offsets[this.length], TALLEST)}px`;
    const wanted = this.top / this.#scale();
    if (Math.abs(host.scrollTop - wanted) >= 1) host.scrollTop = wanted;
    this.#scrolled = host.scrollTop;
    this.window.style.top = `${Math.round(this.#scrolled + this.position(this.first))}px`;
    this.drawn();
  }

  #mount(first, last) {
    for (const [row, node] of this.#nodes) {
      if (row < first || row > last) {
        node.remove();
        this.#nodes.delete(row);
      }
    }
    let next = null;
    for (let row = last; row >= first; row--) {
      if (!this.#nodes.has(row)) this.#nodes.set(row, this.window.insertBefore(this.render(row), next));
      next = this.#nodes.get(row);
    }
    Object.assign(this, { first, last });
  }

  #measure() {
    let changed = false;
    for (const [row, { offsetHeight }] of this.#nodes) {
      changed ||= offsetHeight !== this.#heights[row];
      this.#heights[row] = offsetHeight;
    }
    if (changed) this.#sum(this.first);
    return changed;
  }
}
