"""Large runs: many files in, a folder of shards out, on every core or on a Ray cluster.

A shard's name and content follow from the input alone, and it appears whole or not at all. So
any worker may write it, twice if need be, and a run goes on by writing those that are missing.
"""

from bioner_core.bulk.folder import RunSummary
from bioner_core.bulk.run import tag_files

__all__ = ["RunSummary", "tag_files"]
