"""Scoring predictions against gold: exact spans, intervals and error classes."""
