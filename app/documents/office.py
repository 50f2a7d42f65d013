"""DOCX and ODT, with tracked changes accepted.

Both keep running headers, and DOCX its comments and footnotes too, in parts that are never opened.
The markup is walked here because python-docx leaves out tracked insertions.
"""

from typing import Any
from zipfile import ZipFile

from lxml import etree

from layervote.documents.markup import (
    LARGEST_MARKUP,
    ONLY_PICTURES,
    PARAGRAPH,
    Dialect,
    local_name,
    visible_text,
)
from layervote.training.files import MEGABYTE, File, Unreadable

# A text box is stored twice, the second time as a `Fallback`. Tab stops are `tab`s inside `pPr`.
UNSEEN_IN_DOCX = {"del", "moveFrom", "Fallback", "pPr", "rt"}
UNSEEN_IN_ODT = {"tracked-changes", "annotation", "note", "ruby-text", "desc", "binary-data"}


def read_docx(file: File) -> str:
    with file.unzipped() as archive:
        links = _parse(archive, "_rels/.rels")
        (main,) = (link for link in links if link.get("Type").endswith("/officeDocument"))
        root = _parse(archive, main.get("Target").lstrip("/"))
    if local_name(root) != "document":
        raise Unreadable("It is an Office file, but not a Word document.")
    return _body_text(root, DOCX, pictures=("{*}drawing", "{*}pict", "{*}altChunk"))


def read_odt(file: File) -> str:
    with file.unzipped() as archive:
        manifests = (name for name in archive.namelist() if name == "META-INF/manifest.xml")
        if any(_parse(archive, m).find(".//{*}encryption-data") is not None for m in manifests):
            raise Unreadable("It is encrypted. Save it again without a password.")
        root = _parse(archive, "content.xml")
    return _body_text(root.find("{*}body"), ODT, pictures=("{*}image",))


def _parse(archive: ZipFile, part: str) -> Any:
    if archive.getinfo(part).file_size > LARGEST_MARKUP:
        raise Unreadable(f"Its markup is past the limit of {LARGEST_MARKUP // MEGABYTE} MB.")
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    return etree.fromstring(archive.read(part), parser)


def _body_text(body: Any, dialect: Dialect, pictures: tuple[str, ...]) -> str:
    text = visible_text(body, dialect)
    if not text and next(body.iter(*pictures), None) is not None:
        raise Unreadable(ONLY_PICTURES)
    return text


def _is_hidden_in_docx(name: str, element: Any) -> bool:
    if name == "r" and (vanish := element.find("{*}rPr/{*}vanish")) is not None:
        return not {"0", "false", "off"}.intersection(vanish.values())
    return name in UNSEEN_IN_DOCX


DOCX = Dialect(
    _is_hidden_in_docx,
    {
        "p": (PARAGRAPH, PARAGRAPH),
        "br": ("\n", ""),
        "cr": ("\n", ""),
        "tab": ("\t", ""),
        "ptab": ("\t", ""),
        "noBreakHyphen": ("-", ""),
    },
    holders=frozenset({"t"}),
)
ODT = Dialect(
    lambda name, element: name in UNSEEN_IN_ODT or (name == "title" and element.prefix == "svg"),
    {
        "p": (PARAGRAPH, PARAGRAPH),
        "h": (PARAGRAPH, PARAGRAPH),
        "line-break": ("\n", ""),
        "tab": ("\t", ""),
        "s": (" ", ""),
    },
)
