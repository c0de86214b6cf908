// The reply arcs in the margin of a list in time order. Each conversation's arcs keep to its own lane.

import { LANES, paint } from "./conversations.js";
import { svg } from "./dom.js";

// How many rows below the screen are searched for replies to something on or above it.
const LOOK_AHEAD = 300;

export function drawArcs({ arcs, list, rows, rowOf, grouping, selected }) {
  const origin = list.offsets[list.first];
  const height = list.offsets[list.last + 1] - origin;
  const width = arcs.clientWidth;
  const y = (row) => Math.max(-99, Math.min(height + 99, list.offsets[row] - origin + 14));
  const paths = new Map();
  for (let row = list.first; row < Math.min(rows.length, list.last + LOOK_AHEAD); row++) {
    const parent = rowOf[grouping.parents[rows[row]]] ?? -1;
    if (parent < 0 || parent > list.last) continue;
    const conversation = grouping.of(rows[row]);
    const [from, to] = [y(parent), y(row)];
    const reach = 9 + (conversation.lane * (width - 14)) / LANES;
    const bend = Math.min(reach + 4, (to - from) / 2);
    const arc = `M${width} ${from}q${-reach} 0 ${-reach} ${bend}V${to - bend}q0 ${bend} ${reach} ${bend}`;
    paths.set(conversation, (paths.get(conversation) ?? "") + arc);
  }
  const chosen = grouping.of(selected);
  arcs.style.top = list.window.style.top;
  arcs.style.height = `${height}px`;
  arcs.replaceChildren(
    ...[...paths].map(([conversation, d]) =>
      svg("path", { d, class: `${paint(conversation.look)} ${conversation === chosen ? "chosen" : ""}` }),
    ),
  );
}
