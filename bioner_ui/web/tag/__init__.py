"""The Tag tab, and the API endpoint that does the same job."""
