// The reply arcs in the margin of a list in time order. The further back the parent, the wider the arc.

import { paint } from "./conversations.js";
import { clamp, svg } from "./dom.js";

// How many rows below the screen are searched for replies to something on it.
const LOOK_AHEAD = 300;
const MARKER_MIDDLE = 14;

export function drawArcs({ arcs, list, rows, rowOf, grouping, selected }) {
  const origin = list.offsets[list.first];
  const height = list.offsets[list.last + 1] - origin;
  const width = arcs.clientWidth;
  const y = (row) => clamp(list.offsets[row] - origin + MARKER_MIDDLE, -99, height + 99);
  const paths = [];
  for (let row = list.first; row < Math.min(rows.length, list.last + LOOK_AHEAD); row++) {
    const index = rows[row];
    const parent = rowOf[grouping.parents[index]] ?? -1;
    const passesBy = row > list.last && (parent < list.first || parent > list.last);
    if (parent < 0 || passesBy) continue;
    const [from, to] = [y(parent), y(row)];
    const reach = (width - 4) * (1 - 5 / (5 + row - parent));
    const bend = Math.min(2 * reach, (to - from) / 2);
    const d = `M${width} ${from}q${-reach} 0 ${-reach} ${bend}V${to - bend}q0 ${bend} ${reach} ${bend}`;
    const conversation = grouping.of(index);
    const emphasis = index === selected ? "related own" : conversation === grouping.of(selected) ? "related" : "";
    paths.push(svg("path", { d, class: `${paint(conversation.look)} ${emphasis}` }));
  }
  arcs.style.top = list.window.style.top;
  arcs.style.height = `${height}px`;
  arcs.replaceChildren(...paths);
}
