"""Fetching documents from public services, such as PubMed."""
