"""Find biomedical entities in text.

The names exported here are the public Python interface. Submodules are internal and may change.
"""

from bioner_core.bulk import RunSummary, tag_files
from bioner_core.documents import ConceptCandidate, Document, EntityType, Mention, Passage, Relation
from bioner_core.duplicates import Duplicate, find_duplicates, without_duplicates
from bioner_core.errors import BionerError, BionerWarning
from bioner_core.evaluation.agreement.from_documents import agree
from bioner_core.fetching.pubmed import fetch
from bioner_core.fetching.search import PubMedSearch, search_pubmed
from bioner_core.findings import explore
from bioner_core.formats.reading import read
from bioner_core.formats.writing import write
from bioner_core.integrations.dataframes import to_dataframe
from bioner_core.linking import link
from bioner_core.linking.terms import Terms, read_terms
from bioner_core.models.model import Model
from bioner_core.models.registry import load
from bioner_core.models.tagger import Tagger
from bioner_core.qualifying import qualify
from bioner_core.release import RELEASE

__version__ = RELEASE

__all__ = [
    "BionerError",
    "BionerWarning",
    "ConceptCandidate",
    "Document",
    "Duplicate",
    "EntityType",
    "Mention",
    "Model",
    "Passage",
    "PubMedSearch",
    "Relation",
    "RunSummary",
    "Tagger",
    "Terms",
    "agree",
    "explore",
    "fetch",
    "find_duplicates",
    "link",
    "load",
    "qualify",
    "read",
    "read_terms",
    "search_pubmed",
    "tag_files",
    "to_dataframe",
    "without_duplicates",
    "write",
]
