"""`fiberscope info`, the reading flags, and the wording of advice."""

import io
import re
import shlex
from dataclasses import fields

import pytest

from fiberscope.cli.options import whole
from fiberscope.cli.reading import READING_OPTIONS
from fiberscope.io import Options


def test_it_shows_the_reading(command):
    shown = command("info web.csv").out
    assert re.search(r"Layout +matrix", shown)
    assert re.search(r"Shape +5 × 5", shown)
    assert "'sage', 'vetch', 'bare'" in shown
    found = command("info web.csv --json").json
    assert (found["kind"], found["n_edges"], found["total"]) == ("bipartite", 11, 85)


def test_it_reads_standard_input(command, folder, monkeypatch):
    content = io.BytesIO((folder / "fights.csv").read_bytes())
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(content))
    assert command("info - --json").json["total"] == 15


def test_every_option_of_the_reader_is_a_flag():
    assert set(READING_OPTIONS) == {option.name for option in fields(Options)} - {"name"}


@pytest.mark.parametrize(
    ("content", "flags", "total"),
    [
        ("a,b,n,m\nx,y,2,5\nx,z,1,6\n", "--source a --target 1 --weight m", 11),
        ("source,target,weight\nx,y,2\nx,z,5\n", "--no-weight", 2),
        ("1 2\n3 4\n", "--layout matrix --no-header --no-row-labels --kind bipartite", 10),
        ("a,b,9\nx:y:2\nx:z:5\n", "--skip 1 --delimiter :", 7),
        ("source;target;weight\nx;y;1.200\nx;z;5\n", "--decimal , --format text", 1205),
        (",u,v,w\nx,1,2,9\ny,3,,9\n", "--drop w --missing-as-zero --encoding ascii", 6),
        (",u,v,Total\nx,1,2,3\ny,3,5,8\n", "--no-totals", 22),
    ],
)
def test_flags_correct_the_reading(command, folder, content, flags, total):
    (folder / "odd.txt").write_text(content)
    assert command(f"info odd.txt --json {flags}").json["total"] == total


def test_columns_u_v_and_w_are_nodes_only_beside_labelled_rows(command, folder):
    for rows, layout in (("x,9,0,0\ny,0,9,2\n", "matrix"), ("0,1,2,5\n1,2,1,4\n", "edges")):
        (folder / "odd.csv").write_text(f",u,v,w\n{rows}")
        assert command("info odd.csv --json").json["layout"] == layout


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (",u,v\nx,1,\ny,3,4\n", "--missing-as-zero"),
        (",u,v,Total\nx,1,2,90\ny,3,5,1\n", "--drop Total"),
        (",u,v,Total\nx,1,2,90\ny,3,5,1\n", "--no-totals"),
        ("source,target,weight\na,b,2\nb,c,2\nc,a,1\n", "--kind undirected"),
        ("a,b,c,n\nx,y,z,1\nx,v,w,2\n", "--source a --target b"),
        ("plant,visitor,n\nRue,bee,1\nrue,fly,2\n", "--similar-labels merge"),
        (",u,v,Air temp\nx,1,0,19\ny,3,5,21\n", "--nodes 'Air temp'"),
    ],
)
def test_the_advice_of_a_refusal_works_as_printed(command, folder, content, advice):
    (folder / "odd.csv").write_text(content)
    refusal = command("info odd.csv", status=2)
    assert advice in refusal.err
    assert "=" not in refusal.err
    assert "Column 0" in refusal.out
    assert advice in command("info odd.csv --json", status=2).json["error"]
    command("info odd.csv", *shlex.split(advice))


def test_a_biom_table_is_no_saved_run(command, folder):
    (folder / "table.biom").write_bytes(b"\x89HDF\r\n\x1a\n")
    assert "biom convert" in command("info table.biom", status=2).err


@pytest.mark.parametrize("count", ["2", "oops"])
@pytest.mark.parametrize("form", ["", "--json"])
def test_labels_cannot_drive_the_terminal(command, folder, count, form):
    content = f"from\x1b[2J,to,n\nx\x1b]0;\x07,y\x9b\u202e,{count}\nx,z,1\n"
    (folder / "a\x1bc.csv").write_text(content, encoding="utf-8")
    flags = f"--source 0 --target 1 --weight 2 --header {form}"
    shown = command(f"info a\x1bc.csv {flags}", status=0 if count == "2" else 2)
    assert "[2J" in shown.out
    assert not set(shown.out + shown.err) & set("\x1b\x07\x9b\u202e")


@pytest.mark.parametrize("text", ["20000", "20,000", "20_000", "2e4", "0.2E5"])
def test_numbers_are_taken_as_people_type_them(text):
    assert whole(text) == 20_000
