"""Rewrites that a tokenizer applies before it splits a text.

They are `tokenizers` rules, so they are saved in tokenizer.json, keep character offsets and run in
the stock pipeline with no code of ours.
"""

from tokenizers import Regex, Tokenizer, normalizers

Rule = tuple[str, str]

# Each Latin letter with the Cyrillic and Greek letters that are drawn like it.
LOOK_ALIKES = {
    "a": "аα", "c": "сϲ", "d": "ԁ", "e": "е", "h": "һ", "i": "іι", "j": "јϳ", "o": "оο",
    "p": "рρ", "q": "ԛ", "s": "ѕ", "v": "ν", "w": "ԝ", "x": "х", "y": "у",
    "A": "АΑ", "B": "ВΒ", "C": "СϹ", "E": "ЕΕ", "H": "НΗ", "I": "ІΙ", "J": "Ј", "K": "КΚ",
    "M": "МΜ", "N": "Ν", "O": "ОΟ", "P": "РΡ", "S": "Ѕ", "T": "ТΤ", "X": "ХΧ", "Y": "ҮΥ", "Z": "Ζ",
}  # fmt: skip
# The reverse disguise: Latin letters inside Cyrillic or Greek words.
NATIVE_LETTERS = {
    "Cyrillic": dict(zip("aceopxyABCEHKMOPTX", "асеорхуАВСЕНКМОРТХ", strict=True)),
    "Greek": dict(zip("ovABEHIKMNOPTXYZ", "ονΑΒΕΗΙΚΜΝΟΡΤΧΥΖ", strict=True)),
}
# Characters to each side that settle which script a look-alike letter belongs to.
SCRIPT_CONTEXT = 40

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\x{3001}-\x{303F}\x{30FC}\x{FF01}-\x{FF65}"
# Joiners are spelling in the Arabic and Indic scripts, and a disguise anywhere else.
JOINING = r"\x{0600}-\x{06FF}\x{0900}-\x{0DFF}"

# The vocabulary holds "<s>" and its kin as ordinary pieces too, so they have to be broken up.
SPECIAL_TOKEN_RULES: list[Rule] = [(r"<(?=/?s>|pad>|unk>|mask>)", "< ")]

INVISIBLE_RULES: list[Rule] = [
    (r"\x{00AD}\s*\n\s*", ""),
    (r"[\p{Default_Ignorable_Code_Point}&&[^\x{200C}\x{200D}]]+", ""),
    (rf"(?<![{JOINING}])[\x{{200C}}\x{{200D}}]+", ""),
]

TYPOGRAPHY_RULES: list[Rule] = [
    (r"[‘’‚‛ʼ´`‹›]", "'"),
    # French guillemets take a space inside them, and German ones point the other way.
    (r"(?<!\w)«(?<![.,!?]«)\s+|(?<!\s)\s+»(?!\w)|[«»“”„‟＂「」『』]|''", '"'),
    (r"[‐‑]", "-"),
    # Markdown and list markers say which program showed a text, not who wrote it.
    (r"\*+|(?<!\S)(?:#+|[-•◦▪●]+)(?!\S)", ""),
    (r"(?<=\w-)[ \t\r]*\n\s*|(?<=—)\s+|(?<!\s)\s+(?=—)", ""),
    (r"\s+", " "),
    (rf"(?<=[{UNSPACED}]) | (?=[{UNSPACED}])| (?=[,.;:!?](?: |\z))|\A | \z", ""),
]


def look_alike_rules() -> list[Rule]:
    """Restore the script that surrounds a look-alike letter, and leave true words alone."""
    disguises = "".join(LOOK_ALIKES.values())
    foreign = rf"[\p{{Cyrillic}}\p{{Greek}}&&[^{disguises}]]"
    near = rf"[\s\S]{{0,{SCRIPT_CONTEXT}}}?"
    among_latin = (
        rf"(?!{near}{foreign})(?<!{foreign}{near})(?:(?={near}[A-Za-z])|(?<=[A-Za-z]{near}))"
    )
    rules = [(f"[{alikes}]{among_latin}", latin) for latin, alikes in LOOK_ALIKES.items()]
    for script, letters in NATIVE_LETTERS.items():
        run = f"[{''.join(letters)}]{{0,8}}"
        # Two fixed lookbehinds keep the rule cheap in Latin text, where it meets most letters.
        for latin, native in letters.items():
            in_word = rf"(?:(?={run}\p{{{script}}})|(?<=\p{{{script}}}.)|(?<=\p{{{script}}}\w.))"
            rules.append((latin + in_word, native))
    return rules


def add_normalization(tokenizer: Tokenizer, *, fold_disguises: bool) -> None:
    """Put our rules around the tokenizer's own normalizer."""
    steps = [tokenizer.normalizer] if tokenizer.normalizer is not None else []
    if fold_disguises:
        rules = INVISIBLE_RULES + TYPOGRAPHY_RULES + look_alike_rules()
        steps = [normalizers.NFC(), *_replacements(rules), *steps]
    tokenizer.normalizer = normalizers.Sequence(steps + _replacements(SPECIAL_TOKEN_RULES))


def _replacements(rules: list[Rule]) -> list[normalizers.Normalizer]:
    return [normalizers.Replace(Regex(pattern), content) for pattern, content in rules]
