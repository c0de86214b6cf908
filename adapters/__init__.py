"""Everything that faces outward: chat platforms, export files, the command line and the web."""
