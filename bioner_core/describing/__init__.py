"""Writing descriptions for a zero-shot model: saved sets of types, drafts, and scores."""
