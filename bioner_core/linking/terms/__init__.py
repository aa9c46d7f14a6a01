"""A user's own terms: names that are always marked with a type and an id, or are never marked."""

from bioner_core.linking.terms.marking import NEVER, Term, Terms
from bioner_core.linking.terms.reading import read_terms

__all__ = ["NEVER", "Term", "Terms", "read_terms"]
