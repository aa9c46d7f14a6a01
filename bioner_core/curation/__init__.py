"""Curation projects, each one SQLite file.

A model's suggestions and a curator's decisions are stored apart, and joined when a document is
shown. So tagging again cannot touch a decision, and each curator's work is a layer of its own.
"""
