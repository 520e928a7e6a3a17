"""The status model, and the page, JSON and commands that show it."""
