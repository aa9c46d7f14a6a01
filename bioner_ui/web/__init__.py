"""The Gradio app: a folder for each tab, and their scripts and styles in `static`."""
