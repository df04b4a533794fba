"""The reader's steps, in the graph. Each looks only a few characters to each side."""
