"""The visible text of a tree of markup, be it HTML, Word's or OpenDocument's."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from lxml import etree

from layervote.training.files import MEGABYTE

LARGEST_MARKUP = 100 * MEGABYTE
PARAGRAPH = "\n\n"
ONLY_PICTURES = "It holds only pictures or embedded files, such as scanned pages, and no text."
# White space as markup counts it, which leaves out the no-break space.
SPACES = re.compile(r"[ \t\r\n]+")


@dataclass(frozen=True)
class Dialect:
    """
    Attributes:
        is_hidden: Whether an element, given with its name, is left out with all that it holds.
        marks: What stands before and after an element, for those that break the text.
        holders: The only elements whose text counts, if not all.
    """

    is_hidden: Callable[[str, Any], bool]
    marks: dict[str, tuple[str, str]]
    holders: frozenset[str] | None = None


def visible_text(root: Any, dialect: Dialect) -> str:
    parts: list[str] = []
    closers: list[str] = []
    preformatted = 0

    def add(text: str | None) -> None:
        if text:
            parts.append(text if preformatted else SPACES.sub(" ", text))

    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        name = local_name(element)
        if event == "end":
            preformatted -= name == "pre"
            parts.append(closers.pop())
            add(element.tail if dialect.holders is None else None)
            continue
        preformatted += name == "pre"
        if not name or dialect.is_hidden(name, element):
            walk.skip_subtree()
            closers.append("")
        else:
            before, after = dialect.marks.get(name, ("", ""))
            parts.append(before)
            closers.append(after)
            add(element.text if dialect.holders is None or name in dialect.holders else None)
    return tidy("".join(parts))


def local_name(element: Any) -> str:
    """An element's name without its namespace. An unexpanded entity has none."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def join_surrogates(text: str) -> str:
    """RTF and PDF give an emoji as its two UTF-16 halves."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def tidy(text: str) -> str:
    lines = (re.sub(" {2,}", " ", line).strip() for line in text.split("\n"))
    return re.sub(r"\n{3,}", PARAGRAPH, "\n".join(lines)).strip()
