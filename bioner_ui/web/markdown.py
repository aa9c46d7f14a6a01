"""Drawing a user's Markdown, such as a guideline."""

from markdown_it import MarkdownIt

# Any HTML in it stays text, and there are no images, since each would be a request to another host.
# A line break is kept, because many guidelines are written as plain text.
_MARKDOWN = MarkdownIt("js-default", {"html": False, "breaks": True}).disable("image")


def markdown_to_html(text: str) -> str:
    return str(_MARKDOWN.render(text))
