"""Reply trees for Graphviz."""

from typing import BinaryIO

from adapters.exports.records import Channels, Row
from adapters.exports.writers import conversations, shortened

_ESCAPES = dict.fromkeys(range(32), " ") | {ord("\\"): "\\\\", ord('"'): '\\"', ord("&"): "&amp;"}


def dot(channels: Channels, out: BinaryIO) -> None:
    out.write(b'digraph conversations {\n  rankdir=LR;\n  node [shape=box, fontname="sans-serif"];\n')
    for index, (channel, rows) in enumerate(channels):
        for number, (label, group) in enumerate(conversations(rows).items()):
            name = f"c{index}_{number}"
            title = f"#{channel.name}, " + ("no label" if label is None else f"conversation {label}")
            lines = [f"  subgraph cluster_{name} {{", f'    label="{title.translate(_ESCAPES)}";']
            out.write("\n".join([*lines, *_tree(name, group), "  }\n"]).encode())
    out.write(b"}\n")


def _tree(prefix: str, rows: list[Row]) -> list[str]:
    nodes: dict[str, str] = {}
    lines = []
    for number, row in enumerate(rows):
        message, node = row.message, f"{prefix}_{number}"
        label = f"{message.display_name}: {shortened(message.text, 60)}".translate(_ESCAPES)
        lines.append(f'    {node} [label="{label}"];')
        lines += [f"    {nodes[link]} -> {node};" for link in row.links if link in nodes]
        if number and not row.links and row.conversation is not None:
            lines.append(f"    {prefix}_{number - 1} -> {node} [style=dotted];")
        nodes[message.id] = node
    return lines
