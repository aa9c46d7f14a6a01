"""What other libraries' users call: pandas' tables, and a component for spaCy."""
