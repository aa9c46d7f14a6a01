"""How far curators agree with one another, whether their work is in files or in a project."""
