"""Work on the user's folder as a whole: snapshots of it, and what in it depends on a model."""
