"""The label that opens the caption of a figure or a table."""

import re

# Some journals space the letters out.
CAPTION = re.compile(
    r"(?i:(?:(?:supplementary|supplemental|appendix|extended data|online)\s+)?e?"
    r"(?:(?P<table>t ?a ?b ?l ?e|tab\.)|f ?i ?g ?u ?r ?e|fig\.?|scheme|chart))"
    r"\s*(?:[A-Z]?\d+(?:\.\d+)?[A-Za-z]?|[IVX]+)\b"
    r"(?P<stop>\s*[.:|—–-](?!\d)|\s*\Z)?"
)
