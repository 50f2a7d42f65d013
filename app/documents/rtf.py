"""RTF, with tracked changes accepted."""

import regex
from striprtf.striprtf import rtf_to_text

from layervote.documents.markup import ONLY_PICTURES, join_surrogates, tidy
from layervote.training.files import File, Unreadable

# What striprtf would read otherwise than a person does. An escaped backslash starts no command.
COMMAND = r"\\\\(*SKIP)(*FAIL)|\\"
REWRITES = [
    # Pictures in hexadecimal, which it would pass over a character at a time.
    (r"(?<![\\\w])(?:[0-9a-fA-F]{64,}+\s*+)++", ""),
    # Deleted and hidden text, which lasts to the end of its group or until it is switched off.
    (
        rf"""(?xs){COMMAND}(?:deleted|v)1?(?![a-z0-9])
        (?: [^\\{{}}]++ | \\(?!deleted0|v0|plain).
          | (\{{ (?:[^\\{{}}]++ | \\. | (?1))*+ \}}) )*+""",
        "",
    ),
    # The addresses of links and the numbers of lists become a group that it skips.
    (rf"{COMMAND}(?:fldinst|listtext)(?![a-z])", r"\\datafield"),
    (rf"{COMMAND}(?:(?:par|cell|nestcell)(?![a-z]) ?|\r?\n)", r"\\sect "),
]


def read_rtf(file: File) -> str:
    source = file.read().decode("cp1252", "replace")
    if "{\\rtf" not in source[:16]:
        raise Unreadable("It is corrupt, or not a .rtf file: it does not begin as one.")
    if not source.rstrip("\0 \t\r\n").endswith("}"):
        raise Unreadable("It is corrupt: its end is missing.")
    has_pictures = "\\pict" in source
    for pattern, replacement in REWRITES:
        source = regex.sub(pattern, replacement, source)
    text = tidy(join_surrogates(rtf_to_text(source, errors="replace")))
    if not text and has_pictures:
        raise Unreadable(ONLY_PICTURES)
    return text
