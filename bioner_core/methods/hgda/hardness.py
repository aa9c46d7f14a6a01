from collections.abc import Sequence


def hardness_weights(losses: Sequence[float]) -> list[float]:
    """Each loss as a share of their sum, so that harder episodes count for more."""
    total = sum(losses)
    return [loss / total if total else 1 / len(losses) for loss in losses]
