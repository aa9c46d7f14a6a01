"""Masked-word training: adapts a general encoder to biomedical text before it learns any label."""
