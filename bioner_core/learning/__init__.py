"""Training: recipes, corpora, and the one loop that every method uses."""
