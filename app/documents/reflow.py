"""From the printed lines of pages back to the paragraphs that the author typed."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import regex

from layervote.documents.markup import PARAGRAPH, tidy
from layervote.ignoring import UNSPACED

# Running headers lie within this share of the page's height from its top or bottom.
EDGE = 0.12
# In points. Word processors put headers nearer to the edge than this, and text further in.
MARGIN = 60
INDENT = 10
# A gap this many times the usual step from line to line sets a line apart.
WIDE_GAP = 1.25
PAGE_NUMBER = regex.compile(
    r"(?i)[\s\p{Pd}\[(]*(?:page\s+)?\d{1,4}(?:\s*(?:of|/)\s*\d+)?[\s\p{Pd}\])]*"
)
SENTENCE_END = regex.compile(r"(?r)[\p{Sentence_Terminal}:…][\p{Pe}\p{Pf}\"']*\Z")
NO_SPACE_AFTER = regex.compile(rf"(?r)(?:\S[-‐–—]|\xad|[{UNSPACED}、。，])\Z")
# Marks a hyphen that ended a line until the rest of the document has shown what it is.
BREAK = "\0"
WORD = regex.compile(rf"[\p{{L}}\p{{M}}\d]+(?:[-{BREAK}][\p{{L}}\p{{M}}\d]+)*")
# When a greater share of the lines ends in a hyphen, compound words alone do not explain it.
MOST_COMPOUND_LINES = 0.05
KEEP_HYPHEN_AFTER = {"self", "well", "non", "half", "twenty", "thirty", "forty", "fifty"}


@dataclass(frozen=True)
class Line:
    """Distances are in points, and `depth` is from the top of the page."""

    text: str
    left: float
    right: float
    depth: float
    page_height: float

    @property
    def to_edge(self) -> float:
        return min(self.depth, self.page_height - self.depth)

    @property
    def is_near_edge(self) -> bool:
        return self.to_edge < EDGE * self.page_height

    @property
    def pattern(self) -> tuple[str, int]:
        """What a running header has in common with itself on other pages."""
        return regex.sub(r"\d+", "0", self.text), round(self.depth)


def reflow(pages: list[list[Line]], *, is_typeset: bool) -> str:
    """`is_typeset` says that the program behind the pages is likely to split words."""
    steps = sorted(b.depth - a.depth for page in pages for a, b in pairwise(page))
    steps = [step for step in steps if step > 5]
    wide_gap = WIDE_GAP * steps[len(steps) // 4] if steps else 0.0
    repeats = Counter(line.pattern for page in pages for line in page if line.is_near_edge)
    lines = [
        line for page in pages for line in page if not _is_running(line, page, repeats, wide_gap)
    ]
    if not lines:
        return ""
    full_width = sorted(line.right - line.left for line in lines)[len(lines) * 4 // 5]
    parts = []
    for line, following in pairwise(lines):
        filled = (line.right - line.left) / max(full_width, 1)
        is_indented = INDENT < following.left - line.left < 6 * INDENT
        is_last = SENTENCE_END.search(line.text) and (filled < 0.8 or is_indented)
        is_heading = filled < 0.6 and not following.text[0].islower()
        if line.text[-1] in "-‐\xad" and line.text[-2:-1].isalpha():
            parts.append(line.text[:-1] + BREAK)
        elif following.depth - line.depth > wide_gap or is_last or is_heading:
            parts.append(line.text + PARAGRAPH)
        else:
            parts.append(line.text + ("" if NO_SPACE_AFTER.search(line.text) else " "))
    text = "".join(parts) + lines[-1].text
    splits_words = is_typeset or text.count(BREAK) > max(2, MOST_COMPOUND_LINES * len(lines))
    return tidy(_mend_words(text, splits_words))


def _is_running(
    line: Line, page: list[Line], repeats: Counter[tuple[str, int]], wide_gap: float
) -> bool:
    """Whether it is a page number, or shows two of the three signs of a header or footer."""
    if PAGE_NUMBER.fullmatch(line.text):  # LaTeX sets it far in, but still below all else.
        return line.is_near_edge or (
            line is page[-1] and line.to_edge < 2 * EDGE * line.page_height
        )
    if not line.is_near_edge:
        return False
    inner = (abs(other.depth - line.depth) for other in page if other.to_edge > line.to_edge + 5)
    is_apart = min(inner, default=0) > wide_gap
    is_brief = len(line.text) < 80 and not SENTENCE_END.search(line.text)
    return is_apart + (repeats[line.pattern] > 1) + (line.to_edge < MARGIN and is_brief) >= 2


def _mend_words(text: str, splits_words: bool) -> str:
    """Join the words that line ends split, but keep the hyphen of "well-known"."""
    seen = {word.casefold() for word in WORD.findall(text)}

    def mend(match: regex.Match[str]) -> str:
        if BREAK not in (word := match[0]):
            return word
        joined, hyphenated = word.replace(BREAK, ""), word.replace(BREAK, "-")
        head, _, tail = word.partition(BREAK)
        is_compound = (
            not splits_words
            or hyphenated.casefold() in seen
            or "-" in word
            or head.casefold() in KEEP_HYPHEN_AFTER
            or (not word.isupper() and (tail[0].isupper() or tail[0].isdigit()))
            or all(len(half) > 3 and half.casefold() in seen for half in (head, tail))
        )
        return hyphenated if is_compound and joined.casefold() not in seen else joined

    return WORD.sub(mend, text).replace(BREAK, "-")
