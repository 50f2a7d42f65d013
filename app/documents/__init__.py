"""A document's text as a reader sees it, with a blank line between paragraphs."""

from importlib import import_module

from layervote.training.files import LONGEST_TEXT, File, Unreadable
from layervote.training.tables import TOO_LONG

# Each suffix with the module and function that read it. A reader's library loads on first use.
READERS = {
    suffix: reader
    for reader, suffixes in {
        ("web", "read_plain"): (".txt", ".text", ""),
        ("web", "read_markdown"): (".md", ".markdown"),
        ("web", "read_html"): (".html", ".htm", ".xhtml"),
        ("office", "read_docx"): (".docx", ".docm"),
        ("office", "read_odt"): (".odt",),
        ("rtf", "read_rtf"): (".rtf",),
        ("pdf", "read_pdf"): (".pdf",),
    }.items()
    for suffix in suffixes
}
ADVICE = {
    **dict.fromkeys((".xls", ".ods", ".numbers"), "Save it as XLSX or CSV."),
    **dict.fromkeys((".7z", ".rar", ".tar", ".gz", ".tgz"), "Unpack it first."),
    **dict.fromkeys((".jpg", ".jpeg", ".png", ".heic", ".tif", ".tiff"), "It is a picture."),
}


def read_document(file: File) -> str:
    if file.suffix not in READERS:
        advice = ADVICE.get(file.suffix, "Save it as DOCX, PDF or plain text.")
        raise Unreadable(f"The type {file.suffix} is unsupported. {advice}")
    module, function = READERS[file.suffix]
    text: str = getattr(import_module(f"{__name__}.{module}"), function)(file)
    if len(text) > LONGEST_TEXT:
        raise Unreadable(TOO_LONG)
    return text
