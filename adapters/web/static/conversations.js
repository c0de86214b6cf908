// One way of dividing a channel into conversations, and each conversation's colour and shape.

import { el } from "./dom.js";

// Coprime, so that 56 conversations in a row all differ. The style sheet has one rule for each.
export const COLOURS = 8;
const SHAPES = 7;
const LANES = 8;

/** The classes that colour and shape an element for conversation number `look`; 0 is none. */
export const paint = (look) => (look ? `c${look % COLOURS} s${look % SHAPES}` : "none");
export const marker = () => el("i", { class: "marker" });

export class Grouping {
  /** By conversation number: `{number, look, title, members, lane}`, in order of opening. */
  conversations = new Map();

  /** `numbers` and `parents` have one entry a message. Without parents, each follows its conversation's last. */
  constructor(numbers, titles, parents = null, look = (number) => number) {
    this.numbers = numbers;
    this.parents = parents ?? new Int32Array(numbers.length).fill(-1);
    numbers.forEach((number, index) => {
      if (!number) return;
      const known = this.conversations.get(number);
      if (known && !parents) this.parents[index] = known.members.at(-1);
      if (known) known.members.push(index);
      else this.conversations.set(number, { number, look: look(number), title: titles[number], members: [index] });
    });
    this.#chooseLanes();
  }

  of(index) {
    return this.conversations.get(this.numbers[index]);
  }

  // The first free lane or, when all are taken, the one whose conversation has been quiet longest.
  #chooseLanes() {
    const lanes = Array.from({ length: LANES }, () => ({ end: -Infinity, spoke: 0 }));
    for (let index = 0; index < this.numbers.length; index++) {
      const conversation = this.of(index);
      if (!conversation) continue;
      if (conversation.lane === undefined) {
        const lane = lanes.find(({ end }) => end < index - 2) ?? lanes.reduce((a, b) => (b.spoke < a.spoke ? b : a));
        lane.end = conversation.members.at(-1);
        conversation.lane = lanes.indexOf(lane);
      }
      lanes[conversation.lane].spoke = index;
    }
  }
}
