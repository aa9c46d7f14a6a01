"""Starts the web app. This is also the entry point of a Hugging Face Space."""

from bioner_ui.web.server import launch

if __name__ == "__main__":
    launch()
