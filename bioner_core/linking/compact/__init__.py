"""The form in which vocabularies are bundled: small, memory-mapped, and ready without a build."""
