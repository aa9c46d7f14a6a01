"""The exports of literature databases and reference managers. A record is a document."""
