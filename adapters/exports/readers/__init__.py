"""One module for each format. Each has `read(reading)`, which yields batches of rows."""
