"""Dealing gold documents into training, development and test sets. Once dealt, a document stays."""

from collections import Counter, defaultdict
from collections.abc import Collection
from typing import Literal, get_args

from pydantic import BaseModel, Field

from bioner_core.curation.project import Project
from bioner_core.curation.team.assignments import lot
from bioner_core.errors import InputError

Split = Literal["train", "dev", "test"]
SPLITS: tuple[Split, ...] = get_args(Split)


class SplitPlan(BaseModel, frozen=True):
    dev: float = Field(default=0.1, ge=0, le=1)
    test: float = Field(default=0.1, ge=0, le=1)
    """Shares of the documents. The rest are for training."""
    seed: int = 0


def deal_splits(project: Project, documents: Collection[int], plan: SplitPlan) -> dict[int, Split]:
    """Each new document goes to the set that is furthest below its share.

    Documents with one id, such as an abstract and its full text, go together.
    """
    shares: dict[Split, float] = {
        "train": 1 - plan.dev - plan.test,
        "dev": plan.dev,
        "test": plan.test,
    }
    if shares["train"] < -1e-9:
        raise InputError("The development and test sets together cannot be more than all.")
    # Kept by text and id, so that a document which is removed and added again returns to its set.
    dealt_before = project.rows("SELECT text_hash, name, split FROM splits")
    by_text = {row["text_hash"]: row["split"] for row in dealt_before}
    by_name = {row["name"]: row["split"] for row in dealt_before}
    rows = project.rows("SELECT id, name, text_hash FROM documents")
    rows = [row for row in rows if row["id"] in documents]
    splits: dict[int, Split] = {}
    new_by_name = defaultdict(list)
    for row in sorted(rows, key=lambda row: lot(row["text_hash"], f"split {plan.seed}")):
        if split := by_text.get(row["text_hash"]) or by_name.get(row["name"]):
            splits[row["id"]] = split
        else:
            new_by_name[row["name"]].append(row["id"])
    sizes = Counter(splits.values())
    for group in new_by_name.values():
        total = len(splits) + len(group)
        lacking = {split: share * total - sizes[split] for split, share in shares.items() if share}
        chosen = max(lacking, key=lacking.__getitem__)
        splits |= dict.fromkeys(group, chosen)
        sizes[chosen] += len(group)
    project.db.executemany(
        "INSERT OR IGNORE INTO splits (text_hash, name, split) VALUES (?, ?, ?)",
        [(row["text_hash"], row["name"], splits[row["id"]]) for row in rows],
    )
    return splits
