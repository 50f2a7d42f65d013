import re
from html.parser import HTMLParser
from types import SimpleNamespace

import pytest

from layervote.modeling.detection import Detection, Sentence
from layervote.report import render_report, write_reports
from layervote.report.marking import MOST_BARS, bars, stretches
from layervote.report.wording import false_flag_note
from layervote.results import UNREAD, Result

CALIBRATED = SimpleNamespace(name="tiny", fpr=0.01)
UNCALIBRATED = SimpleNamespace(name="tiny", fpr=None)
CLEAR = Detection("human", 0.12)


class Page(HTMLParser):
    def __init__(self, results, detector=CALIBRATED):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(render_report(results, detector))
        self.words = " ".join(self.text.split())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, data):
        if self.tags[-1:] not in (["style"], ["script"]):
            self.text += data


@pytest.mark.parametrize(
    ("count", "fpr", "ending"),
    [
        (0, 0.01, "about 1 in 100 human-written texts."),
        (1, 0.001, "about 1 in 1,000 human-written texts."),
        (30, 0.01, "a false flag in about 1 in 4 batches of this size."),
        (100, 0.01, "about 1 false flag."),
        (500, 0.05, "about 25 false flags."),
    ],
)
def test_false_flags_to_expect(count, fpr, ending):
    assert false_flag_note(count, fpr).endswith(ending)


def test_only_judged_texts_count_towards_false_flags():
    unjudged = [
        Result(3, "Hi", Detection("too_short", 0.5)),
        Result(4, "", UNREAD, error="A scan."),
    ]
    words = Page([Result(1, "a", CLEAR), Result(2, "b", CLEAR), *unjudged]).words
    assert "all 2 texts judged" in words
    assert "A scan." in words
    assert "0.50" not in words and "0.00" not in words


def test_no_rate_is_claimed_for_an_uncalibrated_model():
    words = Page([Result(n, "a", CLEAR) for n in range(30)], UNCALIBRATED).words
    assert "not calibrated" in words
    assert "1 in" not in words and "%" not in words


def test_a_flag_comes_with_its_cautions_and_the_score_is_no_percentage():
    words = Page([Result("a", "One. Two.", Detection("mixed", 0.87, 4 / 9, ((5, 9),)))]).words
    assert "model: tiny" in words and "A flag is not proof" in words
    assert re.findall(r"\d+%.{12}", words) == ["44% of the text"]
    assert "Ranking score 0.87" in words


def test_a_generators_name_is_a_flag():
    words = Page([Result(1, "a", Detection("bloomz", 0.9)), Result(2, "b", CLEAR)]).words
    assert "1 Flagged: bloomz" in words and "does not point to passages" in words


def test_an_empty_batch_says_so():
    assert "no texts to check" in Page([]).words


def test_markup_in_any_field_stays_text():
    markup = "</title></script><img src=x> &amp; {{ 7 * 7 }}"
    results = [
        Result(markup, markup, Detection(markup, 0.9, 0.1, ((0, 3),)), ignored=[(5, 9)]),
        Result("b", "", UNREAD, error=markup),
    ]
    for page in (Page(results, SimpleNamespace(name=markup, fpr=None)), Page(results[:1])):
        assert "img" not in page.tags and page.tags.count("script") == 1
        assert markup in page.text


def test_characters_that_would_break_or_reorder_the_page_are_replaced():
    text = Page([Result("a\u202eb\udc80", "x\0\x1b\ud800y\tz", CLEAR)]).text
    assert "ab\ufffd" in text and "x\ufffd\ufffd\ufffdy\tz" in text


def test_stretches_tile_the_text():
    detection = Detection("mixed", 0.9, 0.5, ((2, 6), (8, 10)))
    assert list(stretches(Result(1, "😀bcdefghij", detection, ignored=[(0, 3)]))) == [
        ("ignored", "😀b"),
        ("ignored", "c"),
        ("machine", "def"),
        ("plain", "gh"),
        ("machine", "ij"),
    ]


def test_a_books_strip_has_few_bars_and_keeps_a_short_passage():
    sentences = [Sentence(n, n + 9, 0.9 if n == 5010 else 0.1) for n in range(0, 100_000, 10)]
    book = Result(1, "x" * 100_000, Detection("mixed", 0.6, 0.0, ((5010, 5019),)), sentences)
    strip = list(bars(book))
    assert len(strip) <= MOST_BARS + 2
    assert [(bar.left, bar.score) for bar in strip if bar.flagged] == [(0.0501, 0.9)]


def test_one_file_holds_the_batch(tmp_path):
    write_reports((Result(n, f"tëxt{n}", CLEAR) for n in (1, 2)), CALIBRATED, tmp_path / "a.HTM")
    assert re.findall(r"tëxt\d", (tmp_path / "a.HTM").read_text("utf-8")) == ["tëxt1", "tëxt2"]


def test_a_folder_gets_a_safely_named_report_for_each_document(tmp_path):
    names = ["a/b.txt", "A\\b.txt", "a-b-txt(2)", "../../up", "CON", "", "é" * 300, 7, 7, "\udc80"]
    results = [Result(name, f"essay{n}", CLEAR) for n, name in enumerate(names)]
    write_reports(results, CALIBRATED, tmp_path / "reports")
    files = [file for file in tmp_path.rglob("*") if file.is_file()]
    assert {file.parent for file in files} == {tmp_path / "reports"}
    assert len({file.name.casefold() for file in files}) == len(names)
    assert all(re.fullmatch(r"report-[\w-]{1,120}(\(\d\))?\.html", file.name) for file in files)
    held = sorted(re.findall(r"essay\d", file.read_text("utf-8")) for file in files)
    assert held == [[result.text] for result in results]
