"""Reads reports as a browser shows them, to compare what each one says."""

import re
from html.parser import HTMLParser

from markdown_it import MarkdownIt

STAGES = ["space", "legal", "kept", "tried", "chosen"]

_MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_BLOCKS = {"title", "h1", "h2", "h3", "p", "li", "th", "td", "text"}


class Page(HTMLParser):
    """A page's tags, the text of each of its blocks, and its tables' rows."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.blocks, self.rows = set(), [], []
        self._text = ""
        self.feed(html)

    @classmethod
    def of_markdown(cls, markdown):
        return cls(_MARKDOWN.render(markdown))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        if tag in _BLOCKS:
            self._text = ""
        elif tag == "tr":
            self.rows.append([])
        elif tag == "div" and self._text.strip():
            self._text += ", "  # Markdown has commas between a cell's items

    def handle_data(self, data):
        self._text += data

    def handle_endtag(self, tag):
        text = " ".join(self._text.replace("\N{WORD JOINER}", "").split())
        if tag in _BLOCKS:
            self.blocks.append(text)
        if tag in ("th", "td"):
            self.rows[-1].append(text)

    @property
    def text(self):
        return "\n".join(self.blocks)

    @property
    def verdict(self):
        """The line that counts the shapes and sets, and the figures after it."""
        (headline,) = (block for block in self.blocks if re.match(r"[\d,]+ shapes?, \d+ config sets?\. ", block))
        figures = [block for block in self.blocks if re.match(r"[\d.]+(x|%| candidate) \w", block)]
        return [headline, *figures]

    @property
    def funnel(self):
        return {row[0]: row[2] for row in self.rows if row[0] in STAGES}

    @property
    def other_rows(self):
        """The rows of every table after the funnel."""
        last_stage = [row[0] for row in self.rows].index(STAGES[-1])
        return self.rows[last_stage + 1 :]


def agreed_page(markdown, html, summary):
    """Check that one op's three reports give the same verdict and funnel, and return the HTML page."""
    document, page = Page.of_markdown(markdown), Page(html)
    assert document.verdict == page.verdict
    assert document.funnel == page.funnel and list(page.funnel) == STAGES
    assert document.other_rows == page.other_rows

    headline, *figures = page.verdict
    scope, conclusion = headline.split(". ", 1)
    funnel = " > ".join(f"{stage} {configs}" for stage, configs in page.funnel.items())
    lines = [scope, conclusion, *figures, f"Configs for each shape, on average: {funnel}"]
    assert "\n".join(lines) in "\n".join(line.strip() for line in summary.splitlines())
    return page
