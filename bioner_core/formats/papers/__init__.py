"""Readers of whole papers. Each finds a paper's parts, and gives them to a `PaperBuilder`."""
