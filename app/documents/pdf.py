"""The lines of a PDF with their places, and the PDFs that have no text to read."""

import threading
import unicodedata
from collections.abc import Iterator
from contextlib import closing
from functools import partial

import pypdfium2 as pdfium
import regex
from pypdfium2 import raw

from layervote.documents.markup import join_surrogates
from layervote.documents.reflow import Line, reflow
from layervote.training.files import LONGEST_TEXT, File, Unreadable
from layervote.training.tables import TOO_LONG

MOST_PAGES = 10_000
# A scanned page may carry this much text: a page number, or the name of the scanning app.
LONGEST_STAMP = 100
# PDFium's stand-in for a hyphen that ends a line. It sends no line break after one.
LINE_END_HYPHEN = "\x02"
RIGHT_TO_LEFT = regex.compile(r"(?:[\p{L}&&[\p{Arabic}\p{Hebrew}ـ]]\p{Mn}*){2,}", regex.V1)
# These split no words unless they are told to. Skia is behind Google Docs and Chrome.
WORD_PROCESSORS = regex.compile(r"Microsoft|Skia|LibreOffice|Quartz")
# PDFium crashes when two threads use it at once, even on different documents.
PDFIUM = threading.Lock()


def read_pdf(file: File) -> str:
    content = file.read()
    pages: list[list[Line]] = []
    scanned = characters = 0
    with PDFIUM, closing(_open(content)) as document:
        if len(document) > MOST_PAGES:
            raise Unreadable(f"It is longer than the limit of {MOST_PAGES:,} pages.")
        producer = document.get_metadata_value("Producer")
        for page in document:
            with closing(page):
                pages.append(list(_lines(page)))
                length = sum(len(line.text) for line in pages[-1])
                scanned += length < LONGEST_STAMP and _is_mostly_picture(page)
            if (characters := characters + length) > LONGEST_TEXT:
                raise Unreadable(TOO_LONG)
    text = reflow(pages, is_typeset=not WORD_PROCESSORS.search(producer))
    if not text or 2 * scanned > len(pages):
        raise Unreadable(
            "It is scanned or blank: its pages hold no text to read. "
            "Ask for the original document, or run OCR on it."
        )
    if sum(map(_is_garbled, text)) > len(text) / 5:
        raise Unreadable("Its fonts do not say which letters they draw. Ask for the original.")
    return text


def _open(content: bytes) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(content)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Unreadable("It is encrypted. Save it again without a password.") from error
        raise


def _lines(page: pdfium.PdfPage) -> Iterator[Line]:
    _, bottom, _, top = page.get_bbox()
    letters = page.get_textpage()
    # One character at a time, because the text of a whole page does not line up with its boxes.
    codes = (raw.FPDFText_GetUnicode(letters.raw, i) for i in range(letters.count_chars()))
    text = "".join(chr(code) if code < 0x110000 else "\ufffd" for code in codes)
    text = RIGHT_TO_LEFT.sub(partial(_in_reading_order, letters), text)
    start = 0
    for piece in text.replace(LINE_END_HYPHEN, LINE_END_HYPHEN + "\n").split("\n"):
        if inked := piece.strip():
            first = start + len(piece) - len(piece.lstrip())
            boxes = [letters.get_charbox(i, loose=True) for i in (first, first + len(inked) - 1)]
            lefts, bottoms, rights, _ = zip(*boxes, strict=True)
            words = join_surrogates(inked).replace(LINE_END_HYPHEN, "-")
            yield Line(words, min(lefts), max(rights), top - min(bottoms), top - bottom)
        start += len(piece) + (not piece.endswith(LINE_END_HYPHEN))


def _in_reading_order(letters: pdfium.PdfTextPage, word: regex.Match[str]) -> str:
    """PDFium gives some Arabic words backwards, as they are drawn. Their letters' places tell."""

    def left(index: int) -> float:
        return letters.get_charbox(index, loose=True)[0]

    if left(word.start()) >= left(word.end() - 1):
        return word[0]
    return "".join(word.string[i] for i in sorted(range(*word.span()), key=left, reverse=True))


def _is_mostly_picture(page: pdfium.PdfPage) -> bool:
    pictures = (picture.get_bounds() for picture in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in pictures)
    return area > page.get_width() * page.get_height() / 2


def _is_garbled(character: str) -> bool:
    is_unassigned = unicodedata.category(character) in ("Cc", "Co", "Cn")
    return character == "\ufffd" or (is_unassigned and not character.isspace())
