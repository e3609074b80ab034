import datetime
from fractions import Fraction

import numpy as np
import openpyxl
import pandas as pd
import pytest

import exactreg as xr

ROWS = ((Fraction(1, 4), Fraction(1, 2), 1), (Fraction(3, 4), 0, Fraction(1, 10)))
PLAIN = "0.25,0.5,1\n0.75,0,0.1\n"
NAMED = "name,a,b,c\nh1,0.25,0.5,1\nh2,0.75,0,0.1\n"

SAVED = {
    "plain": PLAIN,
    "named": NAMED,
    "header only": "a,b,c\n" + PLAIN,
    "pandas": ",0,1,2\n0,0.25,0.5,1.0\n1,0.75,0.0,0.1\n",
    "R write.csv": '"","V1","V2","V3"\n"1",0.25,0.5,1\n"2",0.75,0,0.1\n',
    "R write.table": '"V1" "V2" "V3"\n"1" 0.25 0.5 1\n"2" 0.75 0 0.1\n',
    "R write.csv2": '"";"a";"b";"c"\n"x";0,25;0,5;1\n"y";0,75;0;0,1\n',
    "decimal commas": "0,25;0,5;1\n0,75;0;0,1\n",
    "decimal commas and tabs": "0,25\t0,5\t1\n0,75\t0\t0,1\n",
    "quoted decimal commas": '"0,25","0,5",1\n"0,75",0,"0,1"\n',
    "aligned": "  0.25   0.5  1\n  0.75 \t 0    0.1  \n",
    "numpy": "# a b c\n2.500000000000000000e-01 5.0e-01 1.0e+00\n7.5e-01 0.0e+00 1.000000000000000056e-01\n",
    "title": "My class of 2 experts\n\n" + NAMED,
    "padded title": "My class,,,\n,,,\n" + NAMED,
    "title with commas": "Made on Monday, by hand\n" + NAMED,
    "title and no header": "My class\n" + PLAIN,
    "separator line": "sep=;\n" + NAMED.replace(",", ";"),
    "blank rows": "\n0.25,0.5,1\n\n,,\n0.75,0,0.1\n\n",
    "trailing commas": PLAIN.replace("\n", ",\n"),
    "spaces": PLAIN.replace(",", " , "),
    "byte-order mark": "\ufeff" + PLAIN,
    "windows": NAMED.replace("\n", "\r\n"),
    "old mac": NAMED.replace("\n", "\r"),
    "spellings": "1/4,50%,TRUE\n75 %,false,.1\n",
    "numbered contexts": "Expert,10,20,30\nh1,0.25,0.5,1\nh2,0.75,0,0.1\n",
    "names left blank": "name,a,b,c\n,0.25,0.5,1\n,0.75,0,0.1\n",
    "a hypothesis called expert": NAMED.replace("name", "model").replace("h1", "expert"),
    "tabs, and names that end in a number": "name\ta\tb\tc\nbias 0.2\t0.25\t0.5\t1\nbias 0.8\t0.75\t0\t0.1\n",
    "tabs, and names of several words": "name\ta\tb\tc\nthe first one\t0.25\t0.5\t1\nExpert 2\t0.75\t0\t0.1\n",
    "repeated row": PLAIN + PLAIN,
}

REFUSED = {
    "0.25,,1\n0.75,0,0.1\n": "row 1, column 2 is empty",
    "0.25,0.5,1\n0.75,0,1.5\n": r"row 2, column 3 is '1.5', which is outside \[0, 1\]",
    "a,b\n0,1\n1,oops\n": "row 3, column 2 .*'oops'",
    "0.25,0.5,1\n0.75,0\n": "row 2 has 2 cells.*column 3",
    "0.25,0.5\n0.75,0,1\n0,0,0\n": "row 2 has 3 cells",
    "h1,0.25,0.5\nh2,0.75,0\n": "row 1 mixes numbers and words.*header=False",
    "0.25,O.5\n0.75,0\n": "row 1 mixes numbers and words",
    "NA,NA\n0.75,0\n": "row 1, column 1 is 'NA'",
    ",0.5,1\n0.75,0,0.1\n": "row 1, column 1 is empty",
    "0,1\n0.0,0.5\n0.25,1.0\n": "may number the columns",
    "0,1,2\n0.25,0.5,1\n": "header=True",
    "0,01\n0,1\n": "decimal commas",
    "1e-999999999,1\n": "limit of 4000 digits",
    "a,a\n0,1\n": "both named 'a'",
    "name,a\nh1,0\n#h2,1\n": "row 3 starts with #",
    "name,a\nh1,oops\nh2,1\n": "row 2, column 2",
    "name,a,b\nh1,0,1,1\nh2,1,0,0\n": "row 2 has 4 cells",
    "name,a\n#1,0,\nh2,1,\n": "row 2 starts with #",
    "a,b\n": "no row under it",
    "": "no table",
}


def saved(tmp_path, content, name="class.csv"):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return tmp_path / name


@pytest.mark.parametrize("form", SAVED)
def test_files_as_people_save_them(tmp_path, form):
    assert xr.read_class(saved(tmp_path, SAVED[form])).rows == ROWS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(tmp_path, encoding):
    hypotheses = xr.read_class(saved(tmp_path, NAMED.replace("h1", "Zoë").encode(encoding)))
    assert (hypotheses.rows, hypotheses.names, hypotheses.contexts) == (ROWS, ("Zoë", "h2"), ("a", "b", "c"))


def test_valid_utf_8_is_never_taken_for_something_else(tmp_path):
    assert xr.read_class(saved(tmp_path, NAMED.replace("h1", "撂纯稗仓" * 9))).names[0] == "撂纯稗仓" * 9


@pytest.mark.parametrize("content", REFUSED)
def test_doubt_and_faults_are_named(tmp_path, content):
    with pytest.raises(xr.InvalidInput, match=REFUSED[content]):
        xr.read_class(saved(tmp_path, content))


@pytest.mark.parametrize(
    ("name", "content"), [("a.csv", "0.333333333333333,1\n"), ("a.json", "[[0.3333333333333333, 1]]")]
)
def test_a_saved_third_is_a_third(tmp_path, name, content):
    assert xr.read_class(saved(tmp_path, content, name)).rows == ((Fraction(1, 3), 1),)


def test_options_say_what_is_meant(tmp_path):
    path = saved(tmp_path, "model,0,1\nh1,0.5,0.25\n")
    assert len(xr.read_class(path, header=True)) == 1
    assert xr.read_class(path, header=False).names == ("model", "h1")
    assert xr.read_class(saved(tmp_path, "0,1,2\n2,1,0\n"), labels=True).labels == 3
    assert xr.read_class(saved(tmp_path, "0,1\n0,25\n"), delimiter=";").rows == ((Fraction(1, 10),), (Fraction(1, 4),))


def test_workbooks(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "class.xlsx"
    for row in (["A title"], [], [None, "name", "a", "b"], [None, "h1", 1 / 3, True], [None, "h2", "25%", 0]):
        book.active.append(row)
    book.create_sheet("notes").append(["Nothing but words"])
    book.save(path)
    assert xr.read_class(path).rows == ((Fraction(1, 3), 1), (Fraction(1, 4), 0))
    book.active["C4"] = datetime.date(2020, 1, 3)
    book.save(path)
    with pytest.raises(xr.InvalidInput, match=r"row 4, column 3 .*2020-01-03"):
        xr.read_class(path)
    book.create_sheet("other").append([0, 1])
    book.save(path)
    with pytest.raises(xr.InvalidInput, match="several sheets"):
        xr.read_class(path)
    assert xr.read_class(path, sheet="other").rows == ((0, 1),)


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".txt", ".xlsx", ".json"])
def test_what_is_written_reads_back(tmp_path, suffix):
    awkward = xr.FiniteClass(
        [["1/3", Fraction(333333333333333, 10**15), 1], [0, "0.125", Fraction(1, 2**61 - 1)]],
        contexts=["=SUM(A1)", "7", 'a, "b"; c'],
        names=["# first", "'-x"],
    )
    for hypotheses in (awkward, xr.classes.thresholds(2), xr.FiniteClass([["1/2"]])):
        hypotheses.write(tmp_path / f"class{suffix}")
        again = xr.read_class(tmp_path / f"class{suffix}")
        assert again == hypotheses and again.names == hypotheses.names
    awkward.write(tmp_path / "class.csv")
    assert ",=SUM" not in (tmp_path / "class.csv").read_text()


def test_json_holds_more_labels(tmp_path):
    for hypotheses in (
        xr.FiniteClass([[("1/3", "1/3", "1/3")], [(0, 0, 1)]]),
        xr.FiniteClass.from_labels([[0]], labels=4),
    ):
        hypotheses.write(tmp_path / "class.json")
        assert xr.read_class(tmp_path / "class.json") == hypotheses
        with pytest.raises(xr.InvalidInput, match=r"only \.json"):
            hypotheses.write(tmp_path / "class.csv")


def test_version_1_of_the_json_format_opens(tmp_path):
    text = (
        '{"format": "exactreg-class", "version": 1, "contexts": ["a"], "names": ["p", "q"], "rows": [[0.1], ["1/3"]]}'
    )
    assert xr.read_class(saved(tmp_path, text, "class.json")).rows == ((Fraction(1, 10),), (Fraction(1, 3),))
    with pytest.raises(xr.InvalidInput, match="upgrade"):
        xr.read_class(saved(tmp_path, text.replace('"version": 1', '"version": 2'), "class.json"))


def test_a_file_beyond_the_memory_limit_is_refused_unread(tmp_path):
    with xr.limits(memory="1MB"), pytest.raises(xr.TooLarge, match="reading the file"):
        xr.read_class(saved(tmp_path, PLAIN * 10_000))


def test_tables_from_python():
    floats = [[0.25, 0.5, 1], [0.75, 0, 0.1]]
    frame = pd.DataFrame(floats, columns=list("abc"), index=["p", "q"]).astype({"c": "float32"})
    for rows in (
        floats,
        np.array(floats),
        np.array(floats, np.float32),
        frame,
        [[(1 - p, p) for p in row] for row in ROWS],
    ):
        assert xr.FiniteClass(rows).rows == ROWS
    assert (xr.FiniteClass(frame).contexts, xr.FiniteClass(frame).names) == (("a", "b", "c"), ("p", "q"))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([[0, 1], [0]], "row 1"),
        ([[0, 2]], "row 0, column 1"),
        (np.array([[0.5, np.nan]]), "row 0, column 1"),
        ([[0.5, (0.2, 0.3, 0.5)]], "3 labels"),
        ([[(0.5, 0.2, 0.2)]], "add up to '9/10'"),
        ([0, 1], "row 0 must be a list"),
        ([[{}]], "not a number"),
        ("class.csv", "must be a list"),
    ],
)
def test_bad_tables_from_python(rows, message):
    with pytest.raises(xr.InvalidInput, match=message):
        xr.FiniteClass(rows)


@pytest.mark.parametrize(("cell", "message"), [("#DIV/0!", "#DIV/0!"), ("=A1", "uncomputed formula")])
def test_a_row_of_errors_in_a_workbook_is_no_blank_row(tmp_path, cell, message):
    book = openpyxl.Workbook()
    for row in ([0, 1], [cell, cell], [1, 1]):
        book.active.append(row)
    book.save(tmp_path / "class.xlsx")
    with pytest.raises(xr.InvalidInput, match=f"row 2, column 1.*{message}"):
        xr.read_class(tmp_path / "class.xlsx")


def test_a_name_without_numbers_is_no_title(tmp_path):
    with pytest.raises(xr.InvalidInput, match="row 1 has a name and no numbers"):
        xr.read_class(saved(tmp_path, "h1,,\nh2,0,1\nh3,1,0\n"), header=False)
