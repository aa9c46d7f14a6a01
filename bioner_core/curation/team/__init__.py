"""Several curators in one project: members, assignments, and making gold of their work."""
