"""Classes, features, losses and graphs go through one reader, with the same options."""

import datetime
import gzip
import io
import json
import zipfile
from contextlib import suppress
from fractions import Fraction as F
from pathlib import Path
from random import Random

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlsxwriter
from click.testing import CliRunner

import exactreg as xr
from exactreg.cli import cli
from exactreg.problem.files.matrices import read_matrix
from exactreg.problem.files.storage import keeping_inputs
from exactreg.quantities.sources import classes_from, loss_from

neighborhoods = xr.classes.neighborhoods
MARKET = "%%MatrixMarket matrix "


@pytest.fixture(autouse=True)
def own_folder(in_scratch_folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(content, name="table.csv"):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save("table.xlsx")
    return book


# Each is the path on four vertices, in their order.
PATHS = {
    "names with spaces": "Ann Lee\tBo Li\nBo Li\tCy Ng\nCy Ng\tDi Wu\n",
    "quoted commas": '"Lee, A","Li, B"\n"Li, B","Ng, C"\n"Ng, C","Wu, D"\n',
    "quotes between spaces": '"Lee, A" "Li, B"\n"Li, B" "Ng, C"\n"Ng, C" "Wu, D"\n',
    "semicolons": "Lee, A;Li, B;0,5\nLi, B;Ng, C;1\nNg, C;Wu, D;2\n",
    "tabs and spaces": "1\t2\n2 3\n3\t4\n",
    "a tab before the weight": "1 2\t5\n2 3\t5\n3 4\t6\n",
    "pandas": ",left,right\n0,5,6\n1,6,7\n2,7,8\n",
    "pandas without names": ",0,1\n0,5,6\n1,6,7\n2,7,8\n",
    "write.csv": '"","p","q"\n"1","a","b"\n"2","b","c"\n"3","c","d"\n',
    "write.table": '"p" "q"\n"1" "a" "b"\n"2" "b" "c"\n"3" "c" "d"\n',
    "Gephi": "Id,Source,Target,Type,Label\n0,a,b,Undirected,\n1,b,c,Undirected,x\n2,c,d,Undirected,\n",
    "header over numbers": "u v\n0 1\n1 2\n2 3\n",
    "header over weights": "who,whom,calls\na,b,3\nb,c,1\nc,d,2\n",
    "joined files": "from,to\na,b\nfrom,to\nb,c\nc,d\n",
    "title": "My little graph\n\nsource,target\na,b\nb,c\nc,d\n",
    "comments": '#FromNode ToNode\n# a 5 "inch graph\n1 2 #first\n2 3\n3 4\n',
    "fence": "```csv\na,b\nb,c\nc,d\n```\n",
    "groups over the header": "Ends,,Data\nsource,target,weight\na,b,1\nb,c,1\nc,d,1\n",
    "one name in two encodings": "a,Zo\u00eb K\nZoe\u0308\u00a0K,c\nc,d\n",
    "hashtags": "#a,#b\n#b,#c\n#c,#d\n",
    "marks in names": "Flat #1,{b}x\n{b}x,c\nc,d\n",
    "floats": "1.0e+00 2.0e+00\n2.0e+00 3.0e+00\n3.0e+00 4.0e+00\n",
    "typed from 0": "0,1\n1,2\n2,3\n",
    "Windows-1252": "Zoë,b\nb,c\nc,d\n".encode("cp1252"),
    "UTF-16": "a\tb\r\nb\tc\r\nc\td\r\n".encode("utf-16"),
    "gzip": gzip.compress(b"a,b\nb,c\nc,d\n", mtime=0),
    "pattern": MARKET + "coordinate pattern symmetric\n% note\n4 4 3\n2 1\n3 2\n4 3\n",
    "stored zero": MARKET + "coordinate real general\n4 4 4\n1 2 .5\n2 3 1\n3 4 -2\n1 4 0\n",
    "array": MARKET + "array integer symmetric\n4 4\n" + "\n".join("0100010010"),
    "matrix": "0 1 0 0\n1 0 1 0\n0 1 0 1\n0 0 1 0\n",
    "triangle of a matrix": "0,1,0,0\n0,0,1,0\n0,0,0,1\n0,0,0,0\n",
    "matrix of weights": "0 2.5 0 0\n2.5 0 3 0\n0 3 0 1\n0 0 1 0\n",
    "matrix from pandas": "0,1,2,3\n0,1,0,0\n1,0,1,0\n0,1,0,1\n0,0,1,0\n",
    "matrix with columns in another order": ",b,a,c,d\na,1,0,0,0\nb,0,1,1,0\nc,1,0,0,1\nd,0,0,1,0\n",
}


@pytest.mark.parametrize("form", PATHS)
def test_graphs_as_people_save_them(form):
    assert neighborhoods(saved(PATHS[form])).codes.tolist() == [[1, 1, 0, 0], [1, 1, 1, 0], [0, 1, 1, 1], [0, 0, 1, 1]]


@pytest.mark.parametrize("seed", range(5))
def test_graphs_as_libraries_write_them(seed):
    graph = nx.relabel_nodes(nx.connected_watts_strogatz_graph(9, 4, 0.5, seed=seed), lambda vertex: vertex + 10)
    nx.set_edge_attributes(graph, 0.5, "weight")
    for name, write in {
        "a.txt": lambda name: nx.write_edgelist(graph, name),
        "b.gz": lambda name: nx.write_weighted_edgelist(graph, name, delimiter=","),
        "c.csv": nx.to_pandas_edgelist(graph).to_csv,
        "d.csv": nx.to_pandas_adjacency(graph).to_csv,
        "e.xlsx": nx.to_pandas_edgelist(graph).to_excel,
    }.items():
        write(name)
        assert neighborhoods(name) == neighborhoods(graph)


def test_a_small_edge_list_is_never_taken_for_something_else():
    source, read = Random(0), 0
    for _ in range(600):
        names = source.choice([range(4), range(1, 5), "abcy"])
        edges = [source.sample(names, 2) for _ in range(source.randint(1, 5))]
        weights, delimiter = source.choice([[], [1], [1, 2, 3], [0.5, 2.5]]), source.choice(", \t")
        rows = [edge + source.sample(weights, len(weights[:1])) for edge in edges]
        with suppress(xr.InvalidInput):
            found = neighborhoods(saved("".join(delimiter.join(map(str, row)) + "\n" for row in rows)))
            assert found == neighborhoods(nx.Graph(edges)), rows
            read += 1
    assert read > 550


def test_matrix_market_keeps_a_vertex_without_edges():
    found = neighborhoods(saved(MARKET + "coordinate real symmetric\n3 3 1\n3 2 1.0\n"))
    assert found.codes.tolist() == [[1, 0, 0], [0, 1, 1]] and len(found.contexts) == 3


@pytest.mark.parametrize(
    ("text", "option", "options", "vertices"),
    [
        ("person,friend\na,b\nb,c\n", "header=True", {"header": True}, "a b c"),
        ("p,q\na,b\nb,c\n", "header=False", {"header": False}, "p q a b c"),
        ("0,1\n5,6\n6,7\n", "header=True", {"header": True}, "5 6 7"),
        ("4 3\n1 2\n2 3\n1 3\n", "header=True", {"header": True}, "1 2 3"),
        ("0,5,6\n1,6,7\n", "names=True", {"names": True}, "5 6 7"),
        ("a knows b\nb knows c\n", "ignore=", {"ignore": 2}, "a b c"),
        ("a,NA\nNA,c\n", "header=False", {"header": False}, "a NA c"),
        ("1 2\n2 1.000\n", "header=False", {"header": False}, "1 2 1.000"),
        ("a,1984\n1984,c\n", "header=False", {"header": False}, "a 1984 c"),
        ("p,q,n\na,b,1\nb,c,2\nTotal,,3\n", "totals=True", {"totals": True}, "a b c"),
    ],
)
def test_doubt_about_a_graph_names_the_option_that_settles_it(text, option, options, vertices):
    with pytest.raises(xr.InvalidInput, match=option):
        neighborhoods(saved(text))
    assert list(neighborhoods("table.csv", **options).contexts) == vertices.split()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("from,to\n1,2\n2,NA\n", "row 3, column 2"),
        ("from,to\na,b\nc,\n", "empty"),
        ("z\na,b\nb,c\n", "row 1 is no edge"),
        ('a,b\nb,"c\nc,d\n', "row 2 opens a quote"),
        ("0 1 1\n1 0 1\n1 1 0\n0 0 1\n1 0 0\n", "neither an adjacency matrix"),
        (MARKET + "coordinate pattern general\n3 3 2\n1 2\n", "promises 2 entries"),
        (MARKET + "coordinate pattern general\n3 3 1\n1 4\n", "row 3 is no entry"),
        (MARKET + "coordinate pattern general\n2 3 1\n1 2\n", "square"),
        (MARKET + "coordinate complex general\n1 1 1\n1 1 0 1\n", "is not read"),
    ],
)
def test_bad_graphs(text, message):
    with pytest.raises(xr.InvalidInput, match=message):
        neighborhoods(saved(text))


@pytest.mark.parametrize("read", [neighborhoods, xr.read_class])
def test_a_matrix_that_only_claims_to_be_huge_is_refused(read):
    with pytest.raises(xr.TooLarge):
        read(saved(MARKET + f"coordinate pattern general\n{10**12} {10**12} 0\n"))


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("0,1\n1,0\n", {}),
        ("a,b\n0,1\n1,0\n", {}),
        ("no,yes\n0,1\n1,0\n", {}),
        ("p;q\nno;Yes\nYES;no\n", {}),
        ("name,p,q\nh,N,Y\ng,Y,N\n", {}),
        ('0 1\n# a 5 "inch grid\n1 0\n', {}),
        (gzip.compress(b"0,1\n1,0\n", mtime=0), {}),
        (MARKET + "coordinate pattern symmetric\n2 2 1\n2 1\n", {}),
        ("name,kind,p,q\nh,cat,0,1\ng,dog,1,0\n", {"ignore": "kind"}),
        ("serial,animal,p,q,note\n17,cat,0,1,shy\n4,dog,1,0,\n", {"ignore": ["serial", "Note"]}),
        ("0,cat,1\n1,dog,0\n", {"ignore": 2}),
    ],
)
def test_every_reader_of_numbers_agrees(text, options):
    assert xr.read_class(saved(text), **options).rows == ((0, 1), (1, 0))
    assert read_matrix("table.csv", **options).rows == [[0, 1], [1, 0]]


@pytest.mark.parametrize(
    ("text", "option", "options"),
    [
        ("0,1\n0.1,0.3\n0.2,0.4\n", "header=True", {"header": True}),
        ("level,a,b\n0,0.1,0.3\n1,0.2,0.4\n", "names=True", {"names": True}),
        ("0,0.1,0.3\n1,0.2,0.4\n", "names=True", {"names": True}),
        ("name,a,b\nh,0.1,0.3\ng,0.2,0.4\nTotal,0.3,0.7\n", "totals=True", {"totals": True}),
        ("name,a,b,Total\nh,0.1,0.3,0.4\ng,0.2,0.4,0.6\n", "totals=True", {"totals": True}),
        ("x,a,b\n2-Jan,0.1,0.3\n4-Jan,0.2,0.4\n", "dates.*names=True", {"names": True}),
        ("1/2/2026,1/4/2026\n0.1,0.3\n0.2,0.4\n", "dates.*header=True", {"header": True}),
    ],
)
@pytest.mark.parametrize("read", [xr.read_class, read_matrix])
def test_doubt_about_numbers_names_the_option_that_settles_it(read, text, option, options):
    with pytest.raises(xr.InvalidInput, match=option):
        read(saved(text))
    assert np.array(read("table.csv", **options).rows, float).tolist() == [[0.1, 0.3], [0.2, 0.4]]


def test_thousands():
    with pytest.raises(xr.InvalidInput, match=r"row 1, column 1 is '1,000'.*decimal="):
        read_matrix(saved("1,000\t2\n3\t4\n"))
    assert [read_matrix("table.csv", decimal=mark).rows[0][0] for mark in ("point", "comma")] == [1000, 1]
    with pytest.raises(xr.InvalidInput, match="decimal="):
        read_matrix(saved("1.000;2,5\n3;4\n"))
    assert read_matrix(saved("1,000;2,5\n3;4\n")).rows[0] == [1, F(5, 2)]
    assert read_matrix(saved('"1,000.5","2,000,000"\n3,1.250\n')).rows == [[F(2001, 2), 2 * 10**6], [3, F(5, 4)]]
    assert xr.read_class(saved("1,000;0\n0;0\n")).rows[0] == (1, 0)


def test_a_typed_loss_is_no_header():
    assert loss_from(saved("0,1,2\n1,0,1\n2,1,0\n")) == xr.Loss([[0, 1, 2], [1, 0, 1], [2, 1, 0]])
    assert loss_from(saved("0,1\n1,0\n0.3,0.3\n")) == xr.Loss([[0, 1], [1, 0], [0.3, 0.3]])


def test_a_lone_0_is_a_header_only_in_doubt():
    assert len(xr.read_class(saved("0\n0.25\n0.5\n"))) == 3
    with pytest.raises(xr.InvalidInput, match="header=True"):
        xr.read_class(saved("0\n0.5\n0.25\n"))


def test_a_file_may_carry_its_own_options():
    with keeping_inputs(), pytest.raises(xr.InvalidInput, match=r"--loss table\.csv,header="):
        loss_from(saved("0,1\n0.5,2.0\n1.0,0.0\n"))
    assert loss_from("table.csv,header=yes") == xr.Loss([[0.5, 2], [1, 0]])
    assert len(classes_from("logistic:table.csv,radius=2,header=yes")[0].contexts) == 2
    saved("p,q,r,s\n1,0,1,0\n")
    assert classes_from("table.csv,ignore=p,q", {"ignore": "s"})[0].contexts == ("r", "s")


@pytest.mark.parametrize(
    ("source", "text", "contexts"),
    [
        ("table.csv", "name,kind,p\nh,cat,0.5\n", 1),
        ("logistic:table.csv", "kind,p\ncat,5\ndog,3\n", 2),
        ("neighborhoods:table.csv", "kind,p,q\ncat,a,b\ndog,b,c\n", 3),
    ],
)
def test_the_command_passes_its_options_to_every_reader(source, text, contexts):
    saved(text)
    result = CliRunner().invoke(cli, f"regret {source} --ignore kind --design 0 --loss log --json")
    assert json.loads(result.stdout)["contexts"] == contexts


@pytest.mark.parametrize("read", [xr.read_class, read_matrix, neighborhoods])
@pytest.mark.parametrize("suffix", [".mat", ".npy", ".graphml", ".ods", ".rds.gz"])
def test_another_format_is_refused_by_its_name(read, suffix):
    with pytest.raises(xr.InvalidInput, match=rf"\({suffix.removesuffix('.gz')}\) is not read"):
        read(saved("0,1\n1,0\n", f"table{suffix}"))


def test_a_misspelt_option_is_refused():
    with pytest.raises(xr.InvalidInput, match="did you mean header"):
        xr.read_class(saved("0,1\n"), headers=True)


def test_a_formula_counts_only_with_its_result():
    def write(*result):
        with xlsxwriter.Workbook("table.xlsx") as book:
            (sheet := book.add_worksheet()).write_column("B1", [0, 1])
            sheet.write_formula("A1", "=1/4", None, *result)
            sheet.write_formula("A2", "=1/4", None, *result)
        return "table.xlsx"

    with pytest.raises(xr.InvalidInput, match="row 1, column 1 is an uncomputed formula"):
        xr.read_class(write())
    assert xr.read_class(write(0.25)).rows == ((F(1, 4), 0), (F(1, 4), 1))


def test_fractions_that_became_dates_are_no_names():
    workbook(["a", "b"], [datetime.date(2026, 1, 2), 0.5], [datetime.date(2026, 1, 4), 1])
    with pytest.raises(xr.InvalidInput, match="column 1 holds dates"):
        xr.read_class("table.xlsx")


def test_a_far_cell_is_refused_before_the_sheet_is_filled_in():
    book = workbook([0, 1], [1, 1])
    book.create_sheet("notes")["Z900000"] = "note"
    book.save("table.xlsx")
    with pytest.raises(xr.InvalidInput, match="row 900000 and column Z"):
        xr.read_class("table.xlsx")
    assert len(xr.read_class("table.xlsx", sheet="Sheet")) == 2


def test_a_damaged_workbook_is_bad_input():
    xr.FiniteClass([[0, 1], [1, 1]]).write("whole.xlsx")
    whole, source = Path("whole.xlsx").read_bytes(), Random(0)
    damaged = [b"", whole[:100], whole[:-30]]
    damaged += [whole[:at] + bytes(40) + whole[at + 40 :] for at in source.sample(range(len(whole) - 900), 20)]
    for cut in ("xl/workbook.xml", "xl/worksheets/sheet1.xml", "xl/sharedStrings.xml"):
        with zipfile.ZipFile("whole.xlsx") as book, zipfile.ZipFile(copy := io.BytesIO(), "w") as target:
            for name in book.namelist():
                target.writestr(name, book.read(name)[: -150 if name == cut else None])
        damaged.append(copy.getvalue())
    for content in damaged:
        with pytest.raises(xr.InvalidInput, match=r"table\.xlsx: the workbook is damaged"):
            xr.read_class(saved(content, "table.xlsx"))


@pytest.mark.parametrize("build", [xr.FiniteClass, xr.FiniteClass.from_labels, xr.Loss])
def test_masks_and_gaps_from_python_are_not_data(build):
    with pytest.raises(xr.InvalidInput, match=r"entry \[1, 0\] .* is masked"):
        build(np.ma.array([[0, 1], [1, 0]], mask=[[0, 0], [1, 0]]))
    with pytest.raises(xr.InvalidInput, match="row 1, column 0"):
        build(pd.DataFrame([[0, 1], [pd.NA, 0]], dtype="Int64"))
    assert build(np.ma.array([[0, 1], [1, 0]])) == build(pd.DataFrame([[0, 1], [1, 0]])) == build([[0, 1], [1, 0]])


@pytest.mark.parametrize(
    "text",
    [
        "dry,wet,name\n0.2,0.5,shy\n0.1,0.75,bold\n",
        "dry,Expert,wet\n0.2,shy,0.5\n0.1,bold,0.75\n",
        "Forecasts\n\ndry;wet;hypothesis\n0,2;0,5;shy\n0,1;0,75;bold\n",
        "dry\twet\tname\n20%\t1/2\tshy\n10%\t3/4\tbold\n",
    ],
)
def test_a_column_headed_name_may_stand_anywhere(text):
    rows = [[F(1, 5), F(1, 2)], [F(1, 10), F(3, 4)]]
    assert read_matrix(saved(text)) == (rows, ["dry", "wet"], ["shy", "bold"])
    hypotheses = xr.read_class(saved(text))
    assert (list(hypotheses.contexts), list(hypotheses.names)) == (["dry", "wet"], ["shy", "bold"])


@pytest.mark.parametrize(("ignore", "names"), [("name", None), (3, None), (2, ["shy", "bold"])])
def test_columns_keep_their_numbers_beside_later_names(ignore, names):
    matrix = read_matrix(saved("dry,wet,name\n0.2,0.5,shy\n0.1,0.75,bold\n"), ignore=ignore)
    assert (matrix.header, matrix.names) == (["dry"] if names else ["dry", "wet"], names)


def test_a_column_of_numbers_headed_name_is_data():
    assert read_matrix(saved("dry,name\n0.5,1/4\n0.25,1\n")).header == ["dry", "name"]


@pytest.mark.parametrize(
    ("text", "layout", "where"),
    [
        ("dry,name,wet\n0.2,shy,0.5\n0.1,bold,oops\n", {}, "row 3, column 3"),
        ("dry,name,wet\n0.2,shy,0.5\noops,bold,0.5\n", {}, "row 3, column 1"),
        ("dry,expert\n0.2,human\n0.1,human\n", {}, "row 2, column 2"),
        ("dry,expert\n0.2,2-Jan\n0.1,4-Mar\n", {}, "row 2, column 2"),
        ("dry,expert\n0.2,0.5\n0.1,oops\n", {}, "row 3, column 2"),
        ("dry,name\n0.2,shy\n0.1,bold\n", {"names": False}, "row 2, column 2"),
        ("dry,wet,name\n0.2,0.5,shy\n0.1,bold\n0,1,odd\n", {}, "row 3 has 2 cells"),
        ("dry,name\n0.2,shy\n0.1,bold\n0.3,Total\n", {}, "row 4 .* may hold totals"),
        ("dry,wet,Total,name\n0.2,0.5,0.7,shy\n0.1,0.3,0.4,bold\n", {}, "'Total' may hold totals"),
        ("n,dry,name\n1,0.2,shy\n2,0.1,bold\n3,0.4,odd\n", {}, "row 2, column 3|may number the rows"),
    ],
)
def test_a_later_column_of_names_hides_no_fault(text, layout, where):
    with pytest.raises(xr.InvalidInput, match=where):
        xr.read_class(saved(text), **layout)
