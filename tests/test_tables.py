import csv
import gzip
import io

import numpy as np
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from gazegraph.errors import InputError
from gazegraph.files.headers import read_header
from gazegraph.files.tables import read_parts, read_table, write_table

NUMBERS = st.integers(-(10**7), 10**7).map(lambda n: n / 100) | st.just(np.nan)
WORDS = st.text("abcé ü,;\"'\t|\n", max_size=8).map(lambda word: f"w{word}w".replace("\n", "x\nx"))


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "table.csv"

    def read(content, **options):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, ["a"], **options)

    return read


@given(
    rows=st.lists(st.tuples(NUMBERS, WORDS), min_size=1, max_size=6),
    separator=st.sampled_from(",;\t|"),
    mark=st.sampled_from(".,"),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    title=st.sampled_from(["", "Study 3, Köln\n\n", "sep=;\n"]),
    header=st.sampled_from([("a", "b_c"), (" A", "B C ")]),
    filler=st.sampled_from([None, [], ["", ""]]),
)
def test_a_table_reads_the_same_however_it_was_saved(
    table, rows, separator, mark, ending, encoding, title, header, filler
):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator="\n")
    writer.writerow(header)
    for number, word in rows:
        writer.writerow([f"{number:.2f}".replace(".", mark).replace("nan", ""), word])
        writer.writerows([] if filler is None else [filler])
    read = table((title + text.getvalue()).replace("\n", ending).encode(encoding))
    np.testing.assert_array_equal(read.numbers("a")[:, 0], [number for number, _ in rows])
    assert read.strings("b_c") == [word for _, word in rows]


@given(st.binary(max_size=60) | st.text('a,;"\n\r 1.-e\0', max_size=40).map(str.encode))
def test_any_bytes_give_a_table_or_a_refusal(table, content):
    try:
        read = table(b"a,b\n" + content)
        assert read.numbers("a").shape == (len(read), 1)
    except InputError as error:
        complaint = str(error)
        assert "table.csv" in complaint


@pytest.mark.parametrize(
    ("cells", "other", "expected"),
    [
        (["1,234", "-1"], "0,5", [1.234, -1]),
        (["1,234", "12"], "0.5", [1234, 12]),
        (["1.200", "960"], "0,5", [1200, 960]),
        (["-1.#IND00", "2"], "x", [np.nan, 2]),
        (["1.234,5", "7"], "x", [1234.5, 7]),
        (["1,234.5", "1 234.5"], "x", [1234.5, 1234.5]),
        (["999.123", "1.000.456"], "0,5", [999123, 1000456]),
        (["0.002", "1.234"], "0,5", [0.002, 1.234]),
        (["\N{MINUS SIGN}1,5e-2", " N/A "], "x", [-0.015, np.nan]),
    ],
)
def test_marks_are_read_by_what_the_table_proves(table, cells, other, expected):
    read = table("a;b\n" + "".join(f"{cell};{other}\n" for cell in cells))
    np.testing.assert_array_equal(read.numbers("a")[:, 0], expected)


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("a;b\n1,234;x\n12;x\n", "row 1, a: '1,234' may have a decimal comma"),
        ('a,b\n"1,200",540\n"1,210",541\n', "thousands separator"),
        ("a;b\n1.200;1\n960;1\n", "thousands separator"),
        ("a;b\n0.5;1\n0,5;1\n", "row 2, a: '0,5' is not a number"),
        ("a;b\n" + "0,5;1\n" * 99 + ".5;1\n", "row 100, a: '.5' is not a number"),
        ("A,b\n1,2\n5 mm,2\n", "row 2, A: '5 mm' is not a number"),
        ("a,b\n1,5,2,5\n", "row 1 has more cells"),
        ("a,A\n1,2\n", "two columns"),
        ("b,c\n1,2\n", "no header with the columns a"),
        ("", "no header"),
        (b"PK\3\4\x14\0\x06\0\x08\0\0\0!\0\x81", "not text"),
    ],
)
def test_bad_tables_are_refused_with_the_cause(table, content, complaint):
    with pytest.raises(InputError, match=complaint):
        table(content).numbers("a")


def test_an_empty_row_may_be_a_lost_sample_but_a_blank_line_never_is(table):
    assert len(table("a,b\n1,2\n,\n\n  \n3,4\n,\n\n", keep_empty_rows=True)) == 4


def test_an_inch_mark_swallows_no_rows(table):
    assert table('a\tb\n1\t24" screen\n2\tx\n3\t27"\n').numbers("a").ravel().tolist() == [1, 2, 3]


def test_parts_join_up_and_count_rows_on(tmp_path, monkeypatch):
    monkeypatch.setattr("gazegraph.files.cells._PART_CHARACTERS", 50)
    text = "a,b\n" + "".join(f'{n},"two\nlines"\n' for n in range(40)) + "oops,\n"
    (path := tmp_path / "long.csv.gz").write_bytes(gzip.compress(text.encode()))
    header = read_header(path, [["a"]])
    parts = list(read_parts(header, ["a"]))
    assert len(parts) > 5
    assert [cell for part in parts for cell in part.strings("a")][:-1] == list(map(str, range(40)))
    with pytest.raises(InputError, match="row 41"):
        [part.numbers("a") for part in parts]
    with pytest.raises(InputError, match="larger than the limit"):
        list(read_parts(header, ["a"], max_bytes=400))


def test_written_text_cannot_run_in_a_spreadsheet(tmp_path):
    columns = {"name": ["=1+1", "-200"], "x": np.array([-1.5, np.nan]), "valid": [True, False]}
    write_table(path := tmp_path / "out.csv", columns, decimals=1)
    assert path.read_text() == "name,x,valid\n'=1+1,-1.5,1\n-200,,0\n"


def test_a_column_that_is_not_read_settles_the_mark(tmp_path):
    (path := tmp_path / "table.csv").write_text('a,b\n"1,200",3.1\n')
    assert next(read_parts(read_header(path, [["a"]]), ["a"])).numbers("a").tolist() == [[1200]]


def test_only_a_log_may_have_a_few_torn_rows(tmp_path):
    (path := tmp_path / "log.csv").write_text("a,b,c\n" + "1,2,3\n" * 20 + "1,21,2,3\n1,2,3\n1,2")
    header = read_header(path, [["a"]])
    (part,) = read_parts(header, ["b"], is_log=True)
    assert part.strings("b")[-4:] == ["2", "", "2", ""]
    with pytest.raises(InputError, match="row 21 has more cells"):
        list(read_parts(header, ["b"]))


def test_a_workbook_is_a_table_on_one_of_its_sheets(tmp_path):
    def saved(*sheets):
        with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
            for rows in sheets:
                sheet = book.add_worksheet()
                for index, row in enumerate(rows):
                    sheet.write_row(index, 1, row)
        return path

    rows = [["Study 3"], [], ["a", "b"], [1352751691964.062, 'two\t"words"'], [0.00125, 7]]
    table = read_table(saved([["notes"]], [], rows), ["a"])
    assert table.numbers("a")[:, 0] == pytest.approx([1352751691964.062, 0.00125], rel=1e-15)
    assert table.strings("b") == ['two\t"words"', "7"]
    with pytest.raises(InputError, match="on 2 sheets"):
        read_table(saved(rows, rows), ["a"])
    (tmp_path / "book.xlsx").write_text("a,b")
    with pytest.raises(InputError, match="as a workbook"):
        read_table(tmp_path / "book.xlsx", ["a"])
