"""Gather old literature, how-to manuals and source code as extra human texts for the detector.

    python examples/gather_human_texts.py NLTK_DATA GNOME_HELP extra_human.jsonl

NLTK_DATA is a folder with NLTK's `gutenberg` and `machado` corpora unpacked under corpora/.
GNOME_HELP is usr/share/help from Debian's gnome-user-docs 43, which predates chat models. The code
comes from the running Python's standard library.
"""

import argparse
import json
import random
import re
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

# Melville, Carroll and Milton are left out, so that false positives can be measured on them.
AUTHORS = ("austen", "bible", "bryant", "chesterton", "edgeworth", "whitman")
EXCERPT = re.compile(r"(?s).{900,2500}?\n\s*\n")
EXCERPTS_PER_FILE = 80
MALLARD = "{http://projectmallard.org/1.0/}"
PAGES_PER_LANGUAGE = 80
# Only languages that the corpus has machine text in, or the language would give the label away.
LOCALES = ("C", "cs", "de", "es", "fr", "id", "it", "ja", "ko", "nl", "pl", "pt_BR", "ru", "uk")


def excerpts(path: Path, encoding: str, count: int) -> list[str]:
    found = EXCERPT.findall(path.read_text(encoding))[1:]  # The first holds the title page.
    return random.Random(path.name).sample(found, min(count, len(found)))


def literature_and_code(corpora: Path) -> Iterator[dict[str, object]]:
    books = sorted(p for p in (corpora / "gutenberg").iterdir() if p.name.startswith(AUTHORS))
    novels = sorted((corpora / "machado" / "romance").iterdir())
    modules = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    for name, lang, source, files, encoding, count in (
        ("gutenberg", "en", "old_literature", books, "latin-1", EXCERPTS_PER_FILE),
        ("machado", "pt", "old_literature", novels, "latin-1", 6),
        ("python_stdlib", "en", "source_code", modules, "utf-8", 1),
    ):
        for path in files:
            for text in excerpts(path, encoding, count):
                # A set an author weighs old literature up, as its false alarms deserve.
                author = f"{name}_{path.stem.partition('-')[0]}" if files is books else name
                yield {"text": text, "label": 0, "set": author, "lang": lang, "source": source}


def paragraphs(page: Path) -> list[str]:
    blocks = (
        b
        for part in ElementTree.parse(page).getroot()
        if part.tag != f"{MALLARD}info"
        for b in part.iter()
    )
    wanted = (f"{MALLARD}p", f"{MALLARD}title")
    return [" ".join("".join(block.itertext()).split()) for block in blocks if block.tag in wanted]


def manuals(help_folder: Path) -> Iterator[dict[str, object]]:
    """Advice in the second person, with steps: the human writing that is most like a chatbot's."""
    english = {p for page in help_folder.glob("C/gnome-help/*.page") for p in paragraphs(page)}
    for locale in (help_folder / name for name in LOCALES):
        left_untranslated = set() if locale.name == "C" else english
        pages = sorted(locale.glob("gnome-help/*.page"))
        texts = ["\n".join(p for p in paragraphs(f) if p not in left_untranslated) for f in pages]
        lang = "en" if locale.name == "C" else locale.name[:2]
        for text in sorted(texts, key=len, reverse=True)[:PAGES_PER_LANGUAGE]:
            if len(text.encode()) > 700:
                yield {
                    "text": text,
                    "label": 0,
                    "set": "gnome_help",
                    "lang": lang,
                    "source": "manual",
                }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nltk_data", type=Path)
    parser.add_argument("gnome_help", type=Path)
    parser.add_argument("output", type=Path)
    args = parser.parse_args()
    with args.output.open("w", encoding="utf-8") as output:
        for row in (*literature_and_code(args.nltk_data / "corpora"), *manuals(args.gnome_help)):
            print(json.dumps(row), file=output)


if __name__ == "__main__":
    main()
