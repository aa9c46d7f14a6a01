"""The REST API. `operations.py` has what it does, which the MCP tools do too."""
