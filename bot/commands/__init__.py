"""Each command, written once for every platform and the command line."""
