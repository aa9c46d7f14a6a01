"""HGDA: hardness-guided adaptation to a new entity type from a few sentences.

Nguyen, Du, Buntine, Chen and Beare, EMNLP 2022.
`docs/methods/hgda.md` has our readings of the paper.
"""
