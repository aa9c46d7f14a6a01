"""Cutting text into sentences, words and windows, without changing it or losing an offset."""
