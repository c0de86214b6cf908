"""The one exception whose text is meant for the user."""


class UnbraidError(Exception):
    """A failure that the user can mend. Its text is one line naming the file or setting and the remedy."""
