"""Training in the background. Jobs are rows in SQLite, and each runs in processes of its own."""
