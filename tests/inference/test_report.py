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
    chosen = {MARKUP: lambda net: net.to_numpy()[0, 0], FORMULA: "h2"}
    return compare_nulls(net, chosen, {FORMULA: {}, MARKUP: {"family": "W"}}, seed=1)


@pytest.fixture(scope="module")
def result(comparison):
    return comparison.results[FORMULA]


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


def test_labels_stay_text_and_pages_stand_alone(comparison, result):
    pages = [each.to_html(title=MARKUP) for each in (result, comparison)]
    for html in (*pages, *(each._repr_html_() for each in (result, comparison, result.cells))):
        page = Page(html)
        assert MARKUP in page.text
        assert not page.tags & {"img", "script", "link", "iframe"}
        assert not page.attributes & {"src", "href", "onerror"}
        assert not re.search(r"url\(|@import|https?:", html)
    assert [html.count("<svg") for html in pages] == [2, 4]
    assert result.methods in Page(pages[0]).text


def test_the_histogram_places_draws_and_the_observed_value(result):
    svg = ElementTree.fromstring(result.histogram(MARKUP))
    bars, _, mark = (path.get("d") for path in svg.iter("path"))
    left, height, width = np.array(re.findall(r"M(\S+) \d+v-(\S+?)h(\S+?)V", bars), float).T
    values, counts = np.unique(result.findings[MARKUP].null, return_counts=True)
    slope, offset = np.polyfit(values, left + width / 2, 1)
    assert float(mark[1:].split()[0]) == pytest.approx(offset + 20 * slope, abs=0.5)
    np.testing.assert_allclose(height / height.max(), counts / counts.max(), atol=0.02)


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
    assert (tmp_path / "a.html").read_text("utf-8") == result.to_html()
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
    assert "<svg" in found.to_html()
