"""A document's text, as a reader sees it."""

from layervote.training.files import File


def read_document(file: File) -> str:
    return file.text()
