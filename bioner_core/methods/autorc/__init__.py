"""AutoRC: searching for the architecture of a relation classifier.

Zhu, ACL-IJCNLP 2021 Student Research Workshop.
`docs/methods/autorc.md` has our readings of the paper.
"""
