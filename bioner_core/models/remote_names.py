"""The names of models that are not stored here."""

HUB_PREFIX = "hf:"


def is_served(model: str) -> bool:
    """Whether a name is meant as `MODEL@ADDRESS`."""
    return "http://" in model or "https://" in model
