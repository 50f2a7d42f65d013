"""Gather old literature, manuals, fiction and source code as extra human texts for the detector.

    apt-get download gnome-user-docs debian-handbook gnucash-docs wordpress-l10n klavaro \\
        wesnoth-1.16-data wesnoth-1.16-utbs
    for package in *.deb; do dpkg -x "$package" DEBIAN; done
    python examples/gather_human_texts.py NLTK_DATA DEBIAN extra_human.jsonl

The packages are Debian 12's, whose releases were written before chat models. NLTK_DATA is a folder
with NLTK's `gutenberg` and `machado` corpora unpacked under corpora/. The code comes from the
running Python's standard library.
"""

import argparse
import gettext
import json
import random
import re
import sysconfig
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from lxml import etree, html

Row = dict[str, object]

# Melville, Carroll and Milton are left out, so that false positives can be measured on them.
AUTHORS = ("austen", "bible", "bryant", "chesterton", "edgeworth", "whitman")
EXCERPT = re.compile(r"(?s).{900,2500}?\n\s*\n")
EXCERPTS_PER_FILE = 80
# Only languages that the corpus has machine text in, or the language would give the label away.
LANGUAGES = ["ar", "cs", "de", "en", "es", "fr", "id", "it", "ja", "ko", "nl", "pl", "pt", "ru"]
LANGUAGES += ["th", "tr", "uk", "vi", "zh"]
EXCERPTS_PER_LANGUAGE = 200
EXCERPT_BYTES = 900
SHORTEST_MESSAGE = 130


def excerpts(path: Path, encoding: str, count: int) -> list[str]:
    found = EXCERPT.findall(path.read_text(encoding))[1:]  # The first holds the title page.
    return random.Random(path.name).sample(found, min(count, len(found)))


def literature_and_code(corpora: Path) -> Iterator[Row]:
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


def page_paragraphs(page: Path) -> list[str]:
    root = (html if page.suffix == ".html" else etree).parse(page).getroot()
    blocks = root.xpath(
        "//*[local-name()='p' or @class='para'][not(ancestor::*[local-name()='info'])]"
    )
    return ["".join(block.itertext()) for block in blocks]


def long_messages(catalogue: Path) -> list[str]:
    with catalogue.open("rb") as file:
        pairs = gettext.GNUTranslations(file)._catalog.items()  # type: ignore[attr-defined]
    return [
        re.sub(r"<[^>]+>|%\d?\$?[sd]", "", html.fromstring(message).text_content())
        for original, message in pairs
        if len(original) >= SHORTEST_MESSAGE and original != message
    ]


# Each set's domain, its files under usr/share with {} for the language, and how to read them.
PACKAGED: dict[str, tuple[str, str, Callable[[Path], list[str]]]] = {
    "gnome_help": ("manual", "help/{}*/gnome-help/*.page", page_paragraphs),
    "debian_handbook": ("manual", "doc/debian-handbook/html/{}-*/*.html", page_paragraphs),
    "gnucash_guide": ("manual", "doc/gnucash-docs/gnucash-guide-{}/*.html", page_paragraphs),
    "wordpress": ("manual", "wordpress/**/admin-{}*.mo", long_messages),
    "klavaro": ("manual", "locale/{}*/LC_MESSAGES/klavaro.mo", long_messages),
    "wesnoth": ("fiction", "games/wesnoth/*/locale/{}*/LC_MESSAGES/*.mo", long_messages),
}


def joined(paragraphs: Iterable[str]) -> Iterator[str]:
    text = ""
    for paragraph in paragraphs:
        text += f"{paragraph}\n"
        if len(text.encode()) >= EXCERPT_BYTES:
            yield text
            text = ""


def translated_prose(share: Path) -> Iterator[Row]:
    """Careful advice in the second person is the human writing that is most like a chatbot's."""
    for name, (source, pattern, read) in PACKAGED.items():
        seen: set[str] = set()
        # English comes first, so that paragraphs left untranslated are known.
        for lang in sorted(LANGUAGES, key=lambda lang: lang != "en"):
            locale = "C" if (name, lang) == ("gnome_help", "en") else lang
            # A locale with an @ is the language in another alphabet.
            found = share.glob(pattern.format(locale))
            files = sorted(file for file in found if "@" not in str(file.relative_to(share)))
            paragraphs = dict.fromkeys(" ".join(p.split()) for file in files for p in read(file))
            texts = list(joined(p for p in paragraphs if p not in seen))
            seen.update(paragraphs)
            for text in random.Random(name).sample(texts, min(EXCERPTS_PER_LANGUAGE, len(texts))):
                yield {"text": text, "label": 0, "set": name, "lang": lang, "source": source}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nltk_data", type=Path)
    parser.add_argument("debian", type=Path)
    parser.add_argument("output", type=Path)
    args = parser.parse_args()
    with args.output.open("w", encoding="utf-8") as output:
        for row in literature_and_code(args.nltk_data / "corpora"):
            print(json.dumps(row), file=output)
        for row in translated_prose(args.debian / "usr/share"):
            print(json.dumps(row), file=output)


if __name__ == "__main__":
    main()
