"""Sequence variants. They need no list: an id is a dbSNP number, or is worked out from the text."""
