"""SRU-NER (Ruano et al., 2025): mentions as a sequence of actions, so that they may nest.

Each corpus's types have actions of their own, and no corpus is penalised for another's.
"""
