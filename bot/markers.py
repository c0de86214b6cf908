"""The reactions that stand for conversations."""

from msgspec import Struct


class Marker(Struct, frozen=True):
    emoji: str
    name: str
    """Slack's name for the emoji."""


# Each has its own outline, for readers who cannot tell the colours apart. Hearts, ticks and stars are left
# out: people read them as approval, and other bots act on them. Storage keeps the position, so only append.
MARKERS = (
    Marker("🔴", "red_circle"),
    Marker("🟦", "large_blue_square"),
    Marker("🔶", "large_orange_diamond"),
    Marker("🍀", "four_leaf_clover"),
    Marker("🍇", "grapes"),
    Marker("🌙", "crescent_moon"),
    Marker("🌸", "cherry_blossom"),
    Marker("💧", "droplet"),
    Marker("🌵", "cactus"),
    Marker("⚓", "anchor"),
    Marker("🍄", "mushroom"),
    Marker("🧩", "jigsaw"),
    Marker("🍋", "lemon"),
    Marker("🎈", "balloon"),
    Marker("🐟", "fish"),
    Marker("🥕", "carrot"),
    Marker("🦋", "butterfly"),
    Marker("🔔", "bell"),
    Marker("🎲", "game_die"),
    Marker("🔑", "key"),
)
