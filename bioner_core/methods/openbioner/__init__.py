"""OpenBioNER (Cocchieri et al., 2025): finding entity types from their descriptions.

A window is encoded once beside each type's description, and once for "no entity".
"""
