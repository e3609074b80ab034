"""A message names an option as its reader would write it."""

from pathlib import Path

import pytest
from click.testing import CliRunner

import exactreg as xr
from exactreg.cli import cli


@pytest.mark.parametrize(
    ("text", "keyword", "flag"),
    [
        ("a,b\n0.5,1\n", "outcome=", "--outcome"),
        ("a,b,y\n.5,.5,1\n.5,NA,0\n", "skip_incomplete=True", "--skip-incomplete"),
        ("a,y\n.5,H\n", "labels='H,D,A'", "--labels H,D,A"),
        ("a,y\n.5,0.5\n", "skip_ties=True", "--skip-ties"),
        ("day,a,y\n1,.5,1\n2,.5,0\nTotal,1,1\n", "totals=False", "--no-totals"),
    ],
)
def test_forecasts(text, keyword, flag):
    Path("table.csv").write_text(text)
    with pytest.raises(xr.InvalidInput, match=keyword) as raised:
        table = xr.read_forecasts("table.csv")
        xr.play("erm", table.forecasts, table.outcomes, loss="square")
    assert "--" not in str(raised.value)
    message = CliRunner().invoke(cli, "play table.csv --loss square --learner erm").stderr
    assert flag in message and keyword not in message


@pytest.mark.parametrize("command", ["dimensions table.csv", "verify vc>=0 --classes table.csv"])
def test_classes(command):
    Path("table.csv").write_text("0,1,2\n0.25,0.5,1\n")
    with pytest.raises(xr.InvalidInput, match=r"header=True or header=False$"):
        xr.read_class("table.csv")
    assert "--header or --no-header" in CliRunner().invoke(cli, command).stderr


def test_a_gap_takes_no_divergence_of_single_laws():
    with pytest.raises(xr.InvalidInput, match=r"hellinger, l2, total_variation; noise\.kl compares"):
        xr.noise.gap(xr.noise.massart("1/4"), "kl")


def test_a_count_of_one_is_singular():
    with pytest.raises(xr.InvalidInput, match="the design has 1 round, but the sequence has 2 labels"):
        xr.families.conditional(2, 2).code_length([0, 1], [0])
