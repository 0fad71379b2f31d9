import io
import json
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import fiberscope as fs
from fiberscope.inference import compare_nulls

MARKUP, FORMULA = "<img src=x onerror=alert(1)>", "=1+1"


@pytest.fixture(scope="module")
def comparison():
    net = fs.Network.from_matrix(
        [[20, 1, 0], [1, 18, 2], [0, 2, 19]],
        "bipartite",
        row_labels=[MARKUP, FORMULA, "naïve, too"],
        column_labels=["@x", ("a", 1), 7],
    ).with_notes(MARKUP)
    chosen = {MARKUP: lambda net: net.to_numpy()[0, 0], FORMULA: "h2", "by row": "d_prime_rows"}
    return compare_nulls(net, chosen, {FORMULA: {}, MARKUP: {"family": "W"}}, seed=1)


@pytest.fixture(scope="module")
def result(comparison):
    return comparison.results[FORMULA]


@pytest.fixture(scope="module")
def page(comparison):
    return comparison.to_html(title=MARKUP)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes |= dict(attrs).keys()

    def handle_data(self, data):
        self.text += data


def test_labels_stay_text_and_pages_stand_alone(comparison, result, page):
    for html in (page, comparison._repr_html_(), result.cells._repr_html_()):
        parsed = Page(html)
        assert MARKUP in parsed.text
        assert not parsed.tags & {"img", "script", "link", "iframe"}
        assert not parsed.attributes & {"src", "href", "onerror"}
        assert not re.search(r"url\(|@import|https?:", html)
    assert page.count("<svg") == page.count("<figure") >= 5
    assert result.methods in Page(page).text


def test_a_result_draws_its_own_figures(comparison, result):
    assert list(result.gallery) == ["nulls", "by row", "matrix", "web", MARKUP, FORMULA]
    bars = [each for each in comparison.plot(MARKUP) if "Draws" in each.vdims]
    for layer, each in zip(bars, comparison.results.values(), strict=True):
        mean = np.average((layer["x0"] + layer["x1"]) / 2, weights=layer["Draws"])
        assert mean == pytest.approx(each.findings[MARKUP].mean)
    marks = [
        each for each in result.plot("matrix") if {"Count", "SES"} <= set(map(str, each.vdims))
    ]
    assert sum(map(len, marks)) == result.cells.n_significant > 0
    shaded = [each for each in result.plot("matrix", shade="mean") if "x0" in each.kdims][1:]
    assert sum(map(len, shaded)) == 9
    assert "observed 20" in "".join(ElementTree.fromstring(result.histogram(MARKUP)).itertext())
    for which, options in (("pie", {}), ("web", {"shade": "mean"}), ("nulls", {"modules": True})):
        with pytest.raises(fs.InputError, match=r"pie|shaded|no option"):
            result.plot(which, **options)


def test_every_display_says_what_the_law_assumes_and_has_the_entries(comparison, result, page):
    for text in (Page(page).text, " ".join(repr(comparison).split())):
        assert all(each.assumption in text for each in comparison.results.values())
        assert comparison.sentences["by row"] in text
    sheet = comparison.sheet("entries")
    assert list(sheet)[:3] == ["null", "statistic", "label"]
    assert list(sheet["ses"][:3]) == list(result.tables["by row"]["ses"])


def test_spreadsheets_get_labels_as_text(comparison, result):
    cells = pd.read_csv(io.StringIO(result.cells.to_csv()))
    assert list(cells["source"].unique()) == [MARKUP, "'=1+1", "naïve, too"]
    assert list(cells["target"].unique()) == ["'@x", "('a', 1)", "7"]
    assert list(pd.read_csv(io.StringIO(result.to_csv()))["statistic"]) == [MARKUP, "'=1+1"]
    assert list(pd.read_csv(io.StringIO(comparison.to_csv()))["null"]) == ["'=1+1", MARKUP] * 2


def test_no_file_is_overwritten_unasked(result, tmp_path):
    writers = {"a.html": result.save, "b.json": result.save, "c.csv": result.save}
    for name, write in (writers | {"d.csv": result.to_csv, "e.csv": result.cells.to_csv}).items():
        path = tmp_path / name
        path.write_text("mine")
        with pytest.raises(fs.InputError, match="already exists"):
            write(path)
        assert path.read_text() == "mine"
        write(path, overwrite=True)
    assert result.methods in Page((tmp_path / "a.html").read_text("utf-8")).text
    assert json.loads((tmp_path / "b.json").read_text())["cells"]["n_significant"] > 0
    assert (tmp_path / "c.csv").read_bytes() == result.to_csv().encode()
    with pytest.raises(fs.InputError, match=r"End it in \.html"):
        result.save(tmp_path / "report.pdf")


@pytest.mark.parametrize(
    "labels", [[None, "a", "b"], ["\udc80", "a", "b"], [2**60 + 1, 2**60 + 2, 0.5], [1, 2.5, 3]]
)
def test_any_labels_that_a_network_takes_reach_its_files(labels):
    counts = [[5, 1, 0], [2, 4, 1], [0, 2, 6]]
    web = fs.Network.from_matrix(counts, "bipartite", row_labels=labels, column_labels="xyz")
    found = fs.null_test(web, ["h2"], seed=1)
    cells = pd.read_csv(io.StringIO(found.cells.to_csv()), dtype=str, keep_default_na=False)
    assert cells["source"].nunique() == 3
    assert list(cells["source"][3::3]) == [str(label) for label in labels[1:]]
    ElementTree.fromstring(fs.figures.to_bytes(web.plot(links=found.cells.table)))
