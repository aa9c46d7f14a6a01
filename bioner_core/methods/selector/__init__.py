"""The entity selector (Lv et al., 2025): a classifier of right and nearly right mentions.

`docs/methods/language-model.md` explains it.
"""
