// Which conversations were live. A stretch of the channel shows each as a bar with a dot for each message;
// beneath it a strip shows the whole channel. Both run by message, not by the clock, so silences take no room.

import { paint } from "./conversations.js";
import { clamp, clock, day, svg } from "./dom.js";

const PIXELS_A_MESSAGE = 4;
const LANE_HEIGHT = 10;

export class Timeline {
  #start = 0;
  #span = 0;
  #visible = [0, 0];

  constructor(host, pick) {
    this.detail = svg("svg", { class: "detail" });
    this.overview = svg("svg", { class: "overview", preserveAspectRatio: "none" });
    this.frame = svg("rect", { class: "frame", height: "100%", rx: 4 });
    this.thumb = svg("line", { class: "thumb", y2: 1 });
    host.append(this.detail, this.overview);
    const share = (event) => clamp((event.clientX - this.detail.getBoundingClientRect().left) / this.detail.clientWidth, 0, 0.999999);
    this.detail.addEventListener("click", (event) => {
      const index = this.#start + Math.floor(share(event) * this.#span);
      const members = this.grouping.conversations.get(Number(event.target.dataset.number))?.members ?? [index];
      pick(members.reduce((a, b) => (Math.abs(b - index) < Math.abs(a - index) ? b : a)));
    });
    const drag = (event) => event.buttons && pick(Math.floor(share(event) * this.channel.time.length));
    this.overview.addEventListener("pointermove", drag);
    this.overview.addEventListener("pointerdown", (event) => {
      this.overview.setPointerCapture(event.pointerId);
      drag(event);
    });
    new ResizeObserver(() => this.#span && this.#drawDetail()).observe(host);
  }

  show(channel, grouping) {
    Object.assign(this, { channel, grouping });
    this.#span = 0;
    const lanes = [...grouping.conversations.values()].reduce((most, { lane }) => Math.max(most, lane + 1), 3);
    this.detail.style.height = `${lanes * LANE_HEIGHT + 22}px`;
    this.#drawOverview();
  }

  /** Marks the messages on screen, and moves the stretch when they leave it. */
  follow([first, last]) {
    this.#visible = [first, last];
    const outside = first < this.#start || Math.min(last, first + this.#span / 2) >= this.#start + this.#span;
    if (outside) this.#drawDetail();
    else this.#drawFrame();
  }

  #drawFrame() {
    const [first, last] = this.#visible;
    this.frame.setAttribute("x", `${(100 * (first - this.#start)) / this.#span}%`);
    this.frame.setAttribute("width", `${(100 * (last + 1 - first)) / this.#span}%`);
    for (const end of ["x1", "x2"]) this.thumb.setAttribute(end, first / this.channel.time.length);
  }

  #drawDetail() {
    const { time } = this.channel;
    const width = this.detail.clientWidth;
    const span = (this.#span = clamp(Math.floor(width / PIXELS_A_MESSAGE), 1, time.length));
    const start = (this.#start = clamp(this.#visible[0] - (span >> 2), 0, time.length - span));
    const x = (index) => ((clamp(index - start, -9, span + 9) + 0.5) * width) / span;
    const dots = new Map();
    for (let index = start; index < start + span; index++) {
      const conversation = this.grouping.of(index);
      dots.set(conversation, `${dots.get(conversation) ?? ""}M${x(index)} 0v0`);
    }
    const bars = [...dots].map(([{ number, look, lane, members, title }, d]) =>
      svg(
        "g",
        { class: paint(look), transform: `translate(0 ${(lane + 0.8) * LANE_HEIGHT})` },
        svg("title", {}, title),
        svg("path", { class: "bar", "data-number": number, d: `M${x(members[0])} 0H${x(members.at(-1))}` }),
        svg("path", { class: "dots", d }),
      ),
    );
    const count = Math.max(1, Math.floor(width / 150));
    const ticks = Array.from({ length: count }, (_, tick) => time[start + Math.floor((tick * span) / count)]);
    const labels = ticks.map((at, tick) => {
      const date = tick && day(at) === day(ticks[tick - 1]) ? "" : `${day(at)} `;
      return svg("text", { x: (tick * width) / count + 3, y: "100%", dy: -3 }, date + clock(at));
    });
    this.detail.replaceChildren(this.frame, ...bars, ...labels);
    this.overview.classList.toggle("needless", span === time.length);
    this.#drawFrame();
  }

  // The height is the number of conversations that have opened and will speak again.
  #drawOverview() {
    const { length } = this.channel.time;
    const columns = new Float32Array(Math.min(400, length));
    let live = 0;
    for (let index = 0; index < length; index++) {
      const { members } = this.grouping.of(index);
      const column = Math.floor((index * columns.length) / length);
      if (members[0] === index) live++;
      columns[column] = Math.max(columns[column], live);
      if (members.at(-1) === index) live--;
    }
    const most = Math.max(...columns);
    const steps = [...columns].map((height, column) => `V${1 - height / most}H${(column + 1) / columns.length}`);
    this.overview.setAttribute("viewBox", "0 0 1 1");
    this.overview.replaceChildren(
      svg("title", {}, `The whole channel: up to ${most} conversations at once. Drag to move.`),
      svg("path", { d: `M0 1${steps.join("")}V1z` }),
      this.thumb,
    );
  }
}
