"""Counts in messages: “1 mention”, “2,500 mentions”."""


def counted(count: int, singular: str, plural: str = "") -> str:
    """The count with its noun. Give `plural` where adding an s does not make it."""
    return f"{count:,} {singular if count == 1 else plural or f'{singular}s'}"
