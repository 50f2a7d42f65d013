"""The seven stylometric features of Pan et al. (SemEval-2024), as 45 numbers. English only."""

import re
import threading
from collections import Counter

TAGGER = "textblob.en (pattern)"
# The tagger fills its lexicon on first use, and another thread would find it half empty.
TAGGING = threading.Lock()

# Penn Treebank tags under each universal tag. A word with any other tag is X.
UNIVERSAL_TAGS = {
    "ADJ": "JJ JJR JJS", "ADP": "IN", "ADV": "RB RBR RBS WRB", "CONJ": "CC",
    "DET": "DT EX PDT WDT", "NOUN": "NN NNS NNP NNPS", "NUM": "CD", "PRT": "POS RP TO",
    "PRON": "PRP PRP$ WP WP$", "VERB": "MD VB VBD VBG VBN VBP VBZ", "mark": "", "X": "",
}  # fmt: skip
UNIVERSAL = {penn: name for name, tags in UNIVERSAL_TAGS.items() for penn in tags.split()}
PUNCTUATION = ",.?!:;'\""
SPECIAL_CHARACTERS = "~@#$%^&*-_=+><[]{}/\\|"
STOP_WORDS = frozenset(
    """a about above after again against all am an and any are as at be because been before being
    below between both but by can could did do does doing down during each few for from further had
    has have having he her here hers herself him himself his how i if in into is it its itself just
    me more most my myself no nor not now of off on once only or other our ours ourselves out over
    own same she should so some such than that the their theirs them themselves then there these
    they this those through to too under until up very was we were what when where which while who
    whom why will with would you your yours yourself yourselves""".split()  # noqa: SIM905
)
FEATURE_NAMES = (
    "word length",
    *UNIVERSAL_TAGS,
    "sentence characters",
    "sentence words",
    "stop words",
    *PUNCTUATION,
    *SPECIAL_CHARACTERS,
)

STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")
# Full stops after an initial, a title or a list's number end no sentence.
NO_ENDS = (r"\b[A-Z]", r"\.[a-z]", r"\b[DM]r", r"\bMs", r"\bMrs", r"\bProf", r"^\d", r"^\d\d")
SENTENCE_GAP = re.compile(
    "".join(rf"(?<!{word}\.)" for word in NO_ENDS) + r"(?:(?<=[.!?])|(?<=[.!?][\"')]))\s+|\n\s*\n",
    re.MULTILINE,
)
# The tagger knows contractions only as the Penn Treebank splits them: do n't, it 's.
CLITIC = r"(?i:n't|'(?:s|re|ve|ll|d|m))\b"
TOKEN = re.compile(rf"\d+(?:[.,]\d+)+|(?<=\w){CLITIC}|[^\W_](?:(?!{CLITIC})['-]?[^\W_])*|\S")


def stylometric_features(text: str) -> list[float]:
    """In the order of FEATURE_NAMES. A text with no words gives zeros."""
    from textblob.en import parser  # A second to import, which the voting model can do without.

    text = text.translate(STRAIGHT_QUOTES)
    sentences = [s for part in SENTENCE_GAP.split(text) if (s := part.strip())]
    with TAGGING:
        tagged = [pair for s in sentences for pair in parser.find_tags(TOKEN.findall(s))]
    words = [token for token, _ in tagged if token[-1].isalnum()]
    if not words:
        return [0.0] * len(FEATURE_NAMES)
    tags = Counter(
        UNIVERSAL.get(re.split("[-|]", tag)[0], "X") if token[-1].isalnum() else "mark"
        for token, tag in tagged
    )
    alphabetic = [word.lower() for word in words if word.isalpha()]
    return [
        sum(map(len, words)) / len(words),
        *(tags[name] / len(tagged) for name in UNIVERSAL_TAGS),
        sum(map(len, sentences)) / len(sentences),
        len(text.split()) / len(sentences),
        sum(word in STOP_WORDS for word in alphabetic) / max(len(alphabetic), 1),
        *(text.count(mark) / len(tagged) for mark in PUNCTUATION + SPECIAL_CHARACTERS),
    ]
