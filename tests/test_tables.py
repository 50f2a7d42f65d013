import csv
import gzip
import io
import json
import random
import tracemalloc

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

from layervote.modeling.errors import UsageError
from layervote.training.columns import find_column
from layervote.training.tables import read_records, read_table

ROWS = [
    ("007", "The café was “quiet”, and rain fell; nobody came.\nThen it cleared."),
    ("a2", 'She said "no", twice, and left the naïve plan behind.'),
    ("3b", ""),
]
OBJECTS = [{"id": id, "text": text} for id, text in ROWS]
JSONL = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in OBJECTS)
TITLED = [["Class 7B"], ["Exported", "Monday"], [], [" ID", "Name", "TEXT "]]
TITLED += [row for id, text in ROWS for row in ([id, "Ada", text], ["", "", ""])]


def delimited(rows, encoding="utf-8", **dialect):
    content = io.StringIO()
    csv.writer(content, **dialect).writerows(rows)
    return content.getvalue().encode(encoding)


def workbook(**sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


def parquet(objects):
    content = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(objects), content)
    return content.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(name, content, text_column=None):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_table(tmp_path / name, text_column))

    return read


FORMS = {
    "plain.csv": delimited([("id", "text"), *ROWS]),
    "excel.CSV": delimited(TITLED, "utf-8-sig"),
    "german.csv": b"sep=;\r\n" + delimited(TITLED, "cp1252", delimiter=";"),
    "unicode.tsv": delimited(TITLED, "utf-16", delimiter="\t"),
    "mac.csv": delimited(TITLED).replace(b"\r\n", b"\n").replace(b"\n", b"\r"),
    "pandas.csv": delimited([("", "id", "essay"), *((n, *row) for n, row in enumerate(ROWS))]),
    "packed.csv.gz": gzip.compress(delimited(TITLED)),
    "book.xlsx": workbook(Notes=[["Read", "me"], ["a", "b"]], Essays=TITLED),
    "rows.json": json.dumps(OBJECTS, indent=2),
    "wrapped.json": json.dumps({"count": 3, "data": OBJECTS}),
    "lines.json": JSONL,
    "rows.jsonl": JSONL.replace("\n", "\r\n\n").encode("utf-8-sig"),
    "powershell.jsonl": JSONL.encode("utf-16"),
    "rows.jsonl.gz": gzip.compress(JSONL.encode()),
    "rows.parquet": parquet(OBJECTS),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_of_a_table_gives_the_same_rows(read, name):
    rows = read(name, FORMS[name])
    assert [(row.id, row.text, row.error) for row in rows] == [(*row, None) for row in ROWS]


def test_any_texts_survive_any_dialect(read):
    draw = random.Random(0)
    pieces = ["word", "two words", ",", ";", "\t", "|", '"', "\n", " ", "text", "id"]
    for _ in range(150):
        texts = ["x" + "".join(draw.choices(pieces, k=draw.randint(0, 9))) for _ in range(4)]
        header = draw.choice([["text"], ["id", "text"], ["text", "id", "label"]])
        rows = [[text if name == "text" else "1" for name in header] for text in texts]
        title = draw.choice([[], [["Class 7B"], []]])
        content = delimited([*title, header, *rows], delimiter=draw.choice(",;\t|"))
        assert [row.text for row in read("a.csv", content)] == texts, content


def test_rows_are_numbered_as_the_user_finds_them(read):
    rows = read("a.csv", 'Title\n\nname,text\nAda,"two\nlines"\n\nBo,more\n')
    assert [(row.number, row.id) for row in rows] == [(4, 4), (6, 6)]
    assert rows[1].fields == {"name": "Bo", "text": "more"}
    assert [row.id for row in read("a.jsonl", '{"text": "a"}\n\n{"text": "b"}')] == [1, 3]


def test_ids_stay_as_typed(read):
    lines = [json.dumps({"id": id, "text": "a"}) for id in (0, "007", 8.0, None)]
    assert [row.id for row in read("a.jsonl", "\n".join(lines))] == [0, "007", 8, 4]
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["id", "text"])
    book.active.append([7, 42])
    book.active["A2"].number_format = "000"
    book.save(content)
    assert [(row.id, row.text) for row in read("a.xlsx", content.getvalue())] == [("007", "42")]


def test_every_sheet_of_texts_is_read(read):
    rows = read("a.xlsx", workbook(A=[["text"], ["one"]], B=[["text"], ["two"]]))
    assert [(row.id, row.text) for row in rows] == [(2, "one"), ("B!2", "two")]


def test_spaces_after_commas(read):
    assert read("a.csv", 'id, text\n1, "one, two"\n')[0].text == "one, two"


@pytest.mark.parametrize("header", ["name,notes", "essay,answer", "text,Text"])
def test_an_unclear_text_column_lists_the_columns(read, header):
    first, second = header.split(",")
    with pytest.raises(UsageError, match=f"a.csv.*'{first}', '{second}'.*--text-column"):
        read("a.csv", f"{header}\none,two\n")
    assert read("a.csv", f"{header}\none,two\n", second)[0].text == "two"


def test_bad_json_rows_are_reported_and_the_rest_go_on(read):
    lines = [b'{"id": 1, "text": "a"}', b'{"text": ', b"[1]", b'{"text": 5}', b'{"body": "b"}']
    lines += [b'{"text": "caf\xe9"}', b"[" * 5000, b'{"id": 8}', b'{"id": 9, "Text": "z"}']
    rows = read("a.jsonl", b"\n".join(lines))
    assert [row.id for row in rows] == list(range(1, 10))
    causes = ["not valid JSON", "not a JSON object", "not text", "no 'text'", "not UTF-8", "JSON"]
    assert all(cause in row.error for cause, row in zip(causes, rows[1:7], strict=True))
    assert [(row.text, row.error) for row in rows[7:]] == [("", None), ("z", None)]


def test_a_csv_text_is_never_cut_short_in_silence(read):
    rows = read("a.csv", 'id,text\n1,fine\n2,one, two\n3,fine\n4,"open\n5,swallowed\n')
    assert [row.text for row in rows] == ["fine", "", "fine", ""]
    assert "more cells" in rows[1].error
    assert "from line 5 to line 6" in rows[3].error


def test_a_stream_that_breaks_off_keeps_its_rows(read):
    draw = random.Random(0)
    lines = "".join(json.dumps({"text": draw.randbytes(999).hex()}) + "\n" for _ in range(40))
    *sound, last = read("a.jsonl.gz", gzip.compress(lines.encode())[:-3000])
    assert len(sound) > 20 and not any(row.error for row in sound)
    assert "cannot be read from here on" in last.error


@pytest.mark.parametrize("name", ["a.jsonl.gz", "a.parquet"])
def test_streams_are_not_held_in_memory(tmp_path, name):
    objects = [{"id": n, "text": f"{n} " * 1000} for n in range(4000)]
    lines = "\n".join(map(json.dumps, objects)).encode()
    (tmp_path / name).write_bytes(parquet(objects) if "parq" in name else gzip.compress(lines, 1))
    tracemalloc.start()
    count = sum(1 for _ in read_table(tmp_path / name))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 4000 and peak < len(lines) / 4


def test_problems_with_a_whole_file(read, tmp_path):
    with pytest.raises(UsageError, match="does not exist"):
        list(read_table(tmp_path / "absent.csv"))
    for name, cause in {"a.pdf": "not a table", "a.parquet": "corrupt", "a.json": "JSON"}.items():
        with pytest.raises(UsageError, match=cause):
            read(name, "nonsense")


def test_records_need_no_text_and_allow_no_bad_row(tmp_path):
    (tmp_path / "a.csv").write_text("ID;label\n1;0\n")
    (record,) = read_records(tmp_path / "a.csv")
    assert record[find_column(record, " id")] == "1"
    (tmp_path / "a.jsonl").write_text('{"id": 1, "label": 0}\nnonsense\n')
    with pytest.raises(UsageError, match="Row 2"):
        list(read_records(tmp_path / "a.jsonl"))
