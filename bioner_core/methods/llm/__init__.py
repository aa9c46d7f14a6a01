"""Tagging with a language model (Lv et al., 2025), which copies a sentence with marks in it.

`docs/methods/language-model.md` explains it.
"""
