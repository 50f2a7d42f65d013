import os
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from sample_files import PAGE_PICTURE, PASSWORD, docx, line_at, odt, pdf, printed, rtf, zipped

from layervote.documents.pdf import RIGHT_TO_LEFT, _in_reading_order
from layervote.inputs import find_files, read_files

FIRST = (
    "The café by the station was “quiet” that morning, and the naïve owner said so twice. "
    "Rain kept the regulars at home until the second bus had come and gone."
)
SECOND = "Nobody minded. The kettle ticked, and a well-known tune came from the kitchen radio."
ESSAY = f"{FIRST}\n\n{SECOND}"


def read(path, content=None):
    if content is not None:
        path.write_bytes(content)
    return list(read_files(find_files([path]), None))


def text_of(path, content):
    (result,) = read(path, content)
    assert result.error is None
    return result.text


FORMS = {
    **{f"{code}.txt": ESSAY.encode(code) for code in ("utf-8", "utf-8-sig", "utf-16", "cp1252")},
    "windows.TXT": ESSAY.replace("\n", "\r\n").encode(),
    "old-mac.txt": ESSAY.replace("\n", "\r").encode(),
    "essay.md": (
        "---\ntitle: Cafe\ntags:\n - a\n---\n<!-- draft -->\n\n"
        + ESSAY.replace("station", "[station](https://example.org)").replace("Rain ", "**Rain**\n")
    ).encode(),
    "essay.html": (
        "<html><head><meta charset=windows-1252><title>Cafe</title><style>p{}</style></head>"
        f"<nav>Home</nav><p>{FIRST}<del>Cut.</del><script>run()</script>\n<p hidden>Unseen.</p>"
        f"<!-- note --><div><ins>{SECOND[:3]}</ins>{SECOND[3:]}</div>"
    ).encode("cp1252"),
    "essay.docx": docx(
        f"<p><pPr><tabs><tab/></tabs></pPr><r><t>{FIRST[:6]}</t></r>"
        f"<ins><r><t>{FIRST[6:]}</t></r></ins><del><r><delText>Cut.</delText></r></del></p>"
        "<p><moveFrom><r><t>Moved.</t></r></moveFrom><r><instrText>PAGE</instrText></r>"
        "<r><rPr><vanish/></rPr><t>Unseen.</t></r>"
        f'<hyperlink><r><rPr><vanish val="0"/></rPr><t>{SECOND}</t></r></hyperlink></p>'
    ),
    "online.docx": docx(
        f"<p><r><t>{FIRST}</t></r></p><tbl><tr><tc><p><r><t>{SECOND}</t></r></p></tc></tr></tbl>",
        part="word/document2.xml",
    ),
    "essay.odt": odt(
        "<tracked-changes><deletion><p>Cut.</p></deletion></tracked-changes>"
        f"<h>The<s/><span>{FIRST[4:]}</span></h>"
        f"<p>{SECOND[:3]}<o:annotation><p>Source?</p></o:annotation>{SECOND[3:]}</p>"
    ),
    "essay.rtf": rtf(
        r"{\header Running header\par}"
        + FIRST.replace(
            "station", r'{\field{\*\fldinst{HYPERLINK "x.org"}}{\fldrslt{\ul station}}}'
        )
        + r"{\deleted\revauthdel1 Cut {\b out}.}{\*\annotation Source?}\par "
        + rf"\v Unseen.\v0 {{\revised {SECOND}}}"
    ),
    "essay.pdf": pdf(line_at(750, "Running header") + printed([FIRST, SECOND]) + line_at(40, "1")),
    "narrow.pdf": pdf(printed([FIRST, SECOND], width=47)),
    "essay.zip": zipped({"Ada/essay.txt": ESSAY}),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_of_an_essay_gives_the_same_text(tmp_path, name):
    assert text_of(tmp_path / name, FORMS[name]) == ESSAY


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Утром шёл дождь, и в маленьком кафе у станции почти никого не было.", "cp1251"),
        ("Rano padał deszcz, więc w małej kawiarni przy stacji było zupełnie pusto.", "cp1250"),
        ("كان المطر يهطل في الصباح ولم يكن في المقهى الصغير أحد تقريبا.", "cp1256"),
        ("It’s “fine”, for £5.", "cp1252"),
        ("Plain words. " * 20_000 + "Then a café.", "utf-8"),
        ("Code such as ~{ab~} or +AGE- is no encoding.", "utf-8"),
    ],
    ids=lambda value: ascii(value[:8]),
)
def test_encodings(tmp_path, text, encoding):
    assert text_of(tmp_path / "a.txt", text.encode(encoding)) == text


def test_rtf_keeps_emoji_and_escaped_backslashes(tmp_path):
    content = rtf(r"C:\\deleted\\par \u-10179?\u-8704?")
    assert text_of(tmp_path / "a.rtf", content) == "C:\\deleted\\par 😀"


def test_pdf_hyphens_pages_and_running_headers(tmp_path):
    first = [
        "The committee spent a very long afternoon on the remark-",
        "able plan for a long-term lease, which was by then well-",
        "known in the town. They all agreed that any other long-",
        "term plan would have to wait until the new Anglo-French con-",
    ]
    pages = [printed([lines]) for lines in (first, ["tract had been signed."])]
    content = pdf(*(line_at(730, f"Ada Byron {n}") + page for n, page in enumerate(pages, 1)))
    assert text_of(tmp_path / "a.pdf", content) == (
        "The committee spent a very long afternoon on the remarkable plan for a long-term lease, "
        "which was by then well-known in the town. They all agreed that any other long-term plan "
        "would have to wait until the new Anglo-French contract had been signed."
    )


def test_a_word_processors_pdf_keeps_its_hyphens(tmp_path):
    page = printed([["They all agreed that it was very high-", "quality coffee."]])
    content = pdf(page, producer="Microsoft Word")
    assert "high-quality" in text_of(tmp_path / "a.pdf", content)


def test_arabic_words_are_put_in_reading_order():
    word = "المطر"
    for given, lefts in ((word, [40, 30, 20, 10, 0]), (word[::-1], [0, 10, 20, 30, 40])):
        letters = SimpleNamespace(get_charbox=lambda index, loose, lefts=lefts: [lefts[index]])
        assert _in_reading_order(letters, RIGHT_TO_LEFT.fullmatch(given)) == word


def test_pdfs_are_read_safely_from_many_threads(tmp_path):
    (tmp_path / "a.pdf").write_bytes(FORMS["essay.pdf"])
    with ThreadPoolExecutor(8) as pool:
        assert {result.text for (result,) in pool.map(read, [tmp_path / "a.pdf"] * 24)} == {ESSAY}


def with_encrypted_flag(archive):
    flags = archive.index(b"PK\x01\x02") + 8
    return archive[:flags] + b"\x01" + archive[flags + 1 :]


UNREADABLE = {
    "scan.pdf": (pdf(PAGE_PICTURE), "scanned"),
    "stamped.pdf": (pdf(PAGE_PICTURE + line_at(300, "Scanned with a phone")), "scanned"),
    "covered.pdf": (pdf(printed([FIRST]), PAGE_PICTURE, PAGE_PICTURE), "scanned"),
    "scan.docx": (docx("<p><r><drawing/></r></p>"), "scanned"),
    "locked.pdf": (pdf(printed([FIRST]), trailer=PASSWORD), "encrypted"),
    "locked.docx": (b"\xd0\xcf\x11\xe0" + bytes(600), "encrypted"),
    "locked.xlsx": (b"\xd0\xcf\x11\xe0" + bytes(600), "encrypted"),
    "locked.odt": (odt("", manifest="<encryption-data/>"), "encrypted"),
    "locked.zip": (with_encrypted_flag(FORMS["essay.zip"]), "encrypted"),
    **{f"cut.{kind}": (FORMS[f"essay.{kind}"][:90], "corrupt") for kind in ("pdf", "docx", "rtf")},
    "cut.zip": (FORMS["essay.zip"][:90], "corrupt"),
    "empty.zip": (zipped({"folder/": ""}), "no files"),
    "binary.txt": (bytes(range(256)) * 4, "binary"),
    "renamed.txt": (FORMS["essay.docx"], "binary"),
    "old.doc": (b"\xd0\xcf\x11\xe0", "unsupported"),
    "grades.csv": (b"name,mark\nAda,9\n", "'name', 'mark'"),
}


@pytest.mark.parametrize("name", UNREADABLE)
def test_an_unreadable_file_names_its_cause(tmp_path, name):
    content, cause = UNREADABLE[name]
    (result,) = read(tmp_path / name, content)
    assert cause in result.error
    assert (result.detection.verdict, result.text) == ("error", "")


def test_a_document_cannot_pull_in_a_local_file(tmp_path):
    (tmp_path / "private.txt").write_text("private")
    entity = f'<!DOCTYPE d [<!ENTITY e SYSTEM "{(tmp_path / "private.txt").as_uri()}">]>'
    content = zipped({"content.xml": f"{entity}<d><body><p>Before &e; after</p></body></d>"})
    assert text_of(tmp_path / "a.odt", content) == "Before after"


def test_size_limits(tmp_path):
    bomb = zipped({"a.txt": bytes(60_000_000)})
    for name in ("bomb.zip", "bomb.docx", "bomb.xlsx"):
        assert "would unpack to 60 MB" in read(tmp_path / name, bomb)[0].error
    (tmp_path / "huge.txt").touch()
    os.truncate(tmp_path / "huge.txt", 101_000_000)
    assert "limit of 100 MB" in read(tmp_path / "huge.txt")[0].error
    nested = FORMS["essay.zip"]
    for _ in range(3):
        nested = zipped({"inner.zip": nested})
    assert "other archives" in read(tmp_path / "nested.zip", nested)[0].error
    book = "\n\n".join([ESSAY] * 15_000)
    assert text_of(tmp_path / "book.txt", book.encode()) == book


def test_folders_and_archives_are_read_in_order_without_clutter(tmp_path):
    clutter = ["~$essay.docx", ".DS_Store", ".git/config", "__MACOSX/a.txt", "Thumbs.db"]
    members = dict.fromkeys([*clutter, "week 10/a.txt", "week 2/a.txt"], b"Words.")
    members["export.zip"] = zipped(members | {"Ada\\rows.csv": "id,text\n007,Words.\n"})
    for name, content in members.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    files = find_files([tmp_path, tmp_path / "week 2"])
    assert [r.name.removeprefix(f"{tmp_path.as_posix()}/") for r in read_files(files, None)] == [
        "export.zip/Ada/rows.csv: 007",
        "export.zip/week 2/a.txt",
        "export.zip/week 10/a.txt",
        "week 2/a.txt",
        "week 10/a.txt",
    ]


@pytest.mark.skipif(os.name == "nt", reason="Links need privileges on Windows.")
def test_a_link_in_a_circle_ends_and_a_broken_one_is_reported(tmp_path):
    (tmp_path / "again").symlink_to(tmp_path)
    (tmp_path / "gone.txt").symlink_to(tmp_path / "nothing")
    (result,) = read(tmp_path)
    assert "cannot be opened" in result.error
