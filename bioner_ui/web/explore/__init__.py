"""The Explore tab: the concepts and pairs of many documents, with their evidence."""
