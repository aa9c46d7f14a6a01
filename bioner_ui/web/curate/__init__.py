"""The Curate tab. The page is drawn by `static/curate`, which calls the functions here."""
