"""Plain text, Markdown and HTML."""

import re
from typing import Any

from lxml import etree

from layervote.documents.markup import LARGEST_MARKUP, PARAGRAPH, Dialect, visible_text
from layervote.training.files import File

BLOCKS = """address article aside blockquote caption dd details div dt fieldset figcaption figure
    footer h1 h2 h3 h4 h5 h6 header hr li main ol p pre section summary table td th ul"""
UNSEEN = "head title script style template noscript iframe svg select button nav del rt rp"
# Word marks the comments, deletions and running headers of an exported page with `mso` names.
UNSEEN_STYLE = re.compile(
    r"display:\s*none|visibility:\s*hidden|mso-element:\s*(?:comment|header|footer)", re.I
)
UNSEEN_CLASS = re.compile(r"msocomanchor|msoDel")
FRONT_MATTER = re.compile(r"\A---\n(?:[\w-]+:.*\n(?:[ \t-].*\n)*?)+?(?:---|\.\.\.)\n")


def read_plain(file: File) -> str:
    return file.text(LARGEST_MARKUP)


def read_markdown(file: File) -> str:
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    return _html_text(parser.render(FRONT_MATTER.sub("", read_plain(file))))


def read_html(file: File) -> str:
    return _html_text(read_plain(file))


def _html_text(page: str) -> str:
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    root = etree.fromstring(f"{page} ".encode(), parser)
    return "" if root is None else visible_text(root, HTML)


def _is_hidden(name: str, element: Any) -> bool:
    return bool(
        name in UNSEEN.split()
        or "hidden" in element.attrib
        or UNSEEN_STYLE.search(element.get("style", ""))
        or UNSEEN_CLASS.search(element.get("class", ""))
        or (name == "div" and element.get("title") in ("header", "footer"))
    )


HTML = Dialect(_is_hidden, dict.fromkeys(BLOCKS.split(), (PARAGRAPH,) * 2) | {"br": ("\n", "")})
