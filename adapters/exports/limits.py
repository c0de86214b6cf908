"""Input past these limits is refused. docs/formats.md lists them."""

MAX_TEXT = 100_000
"""Characters in a message. Slack allows 40,000 and Discord 4,000."""
MAX_RECORD = 8 << 20
"""Characters in a line, a table row, or one message's JSON or XML."""
MAX_NESTING = 100
MAX_PACKING = 300
"""Unpacked bytes for each packed one, once a file is past UNPACKED_ALLOWANCE. Chat packs 5 to 30 times."""
UNPACKED_ALLOWANCE = 64 << 20
MAX_BAD_ROWS = 100
"""A file is given up after this many rows that cannot be read."""
MAX_BLANK_LINES = 100_000
