"""Relations between concepts anywhere in a passage, by a small network over a frozen encoder."""
