"""What the figures show, read back from their data and from both backends."""

import re
from xml.etree import ElementTree

import holoviews as hv
import matplotlib
import numpy as np
import pandas as pd
import pytest
from bokeh.models import HoverTool

import fiberscope as fs
from fiberscope.figures import matrix, web
from fiberscope.figures.distributions import Distribution, plot_distributions
from fiberscope.figures.effects import plot_effects

LABELS = ["$x^2$", "$$\\frac{$$", "<b>{label}</b>", "\\(a\\) & 蜂"]
COUNTS = np.array([[0, 1, 0, 0], [3, 9, 2, 40], [0, 0, 0, 0], [5, 2, 0, 1]])


def network(kind):
    counts = COUNTS + COUNTS.T if kind == "undirected" else COUNTS
    return fs.Network.from_matrix(counts, kind, row_labels=LABELS, column_labels=LABELS)


def layers(figure, kind, column):
    found = [each.dframe() for each in figure if isinstance(each, kind) and column in each.vdims]
    return pd.concat(found, ignore_index=True)


def texts(svg):
    return {each.text for each in ElementTree.fromstring(svg).iter() if each.tag.endswith("text")}


@pytest.mark.parametrize("kind", ["bipartite", "directed", "undirected"])
def test_each_count_and_mark_lies_between_the_names_of_its_nodes(kind):
    net = network(kind)
    links = pd.DataFrame({"source": [LABELS[3]], "target": [LABELS[0]], "direction": ["lighter"]})
    figure = net.plot(links=links)
    plot = hv.render(figure, backend="bokeh")
    columns, rows = (
        {at: text.replace("\u200b", "") for at, text in axis[0].major_label_overrides.items()}
        for axis in (plot.xaxis, plot.yaxis)
    )
    shown = {
        (rows[round((c.y0 + c.y1) / 2, 6)], columns[round((c.x0 + c.x1) / 2, 6)]): int(c.Count)
        for c in layers(figure, hv.Rectangles, "Count").itertuples()
    }
    table = net.to_pandas().stack()
    assert shown == table[table > 0].to_dict()
    assert rows[-0.5] == columns[0.5] == LABELS[1]  # the best-linked nodes come first
    marked = {(rows[m.y], columns[m.x]) for m in layers(figure, hv.Points, "Count").itertuples()}
    pair = (LABELS[3], LABELS[0])
    assert marked == ({pair, pair[::-1]} if kind == "undirected" else {pair})


def test_modules_are_gathered_and_outlined():
    counts = [[5, 0, 4, 0], [0, 7, 0, 3], [2, 0, 6, 0]]
    net = fs.Network.from_matrix(counts, "bipartite")
    figure = net.plot(modules=fs.statistics.modules(net))
    outlines = [each for each in figure if isinstance(each, hv.Rectangles) and not each.vdims][-1]
    assert outlines.array().tolist() == [[0, -2, 2, 0], [2, -3, 4, -2]]


def test_ribbons_and_bars_are_as_wide_as_their_counts():
    figure = network("bipartite").plot("web")
    bars = layers(figure, hv.Rectangles, "Strength")
    (scale,) = set(((bars.x1 - bars.x0) / bars.Strength.astype(int)).round(6))
    ribbons = hv.render(figure, backend="bokeh").renderers[0].data_source.data
    outlines = [ring for ((ring,),) in ribbons["xs"]]
    widths = [xs[-1] - xs[0] for xs in outlines]
    np.testing.assert_allclose(widths, scale * np.array(ribbons["Count"], int), rtol=1e-5)
    for xs, source in zip(outlines, ribbons["From"], strict=True):
        bar = bars[bars.Node == source].sort_values("y0").iloc[0]
        assert bar.x0 - 1e-6 <= xs[0] < xs[-1] <= bar.x1 + 1e-6


def test_a_large_network_is_summed_or_cut_and_says_so(monkeypatch):
    net = fs.examples.heavy_tailed(1000, 10_000)
    monkeypatch.setattr(web, "MOST_NODES", 20)
    blocks = layers(net.plot(), hv.Rectangles, "Count")
    assert len(blocks) <= matrix.BLOCKS_A_SIDE**2
    assert blocks.Count.str.replace(",", "").astype(int).sum() == net.total
    assert layers(net.plot("web"), hv.Labels, "text").text.str.contains("of 10,000 links").any()


@pytest.mark.parametrize(("kind", "which"), [("bipartite", "matrix"), ("directed", "web")])
def test_labels_stay_text_in_both_backends(kind, which):
    figure = network(kind).plot(which, title=" ".join(LABELS))
    settings = dict(matplotlib.rcParams)
    page = fs.figures.inline_svg(figure, LABELS[2])
    assert {*LABELS, " ".join(LABELS)} <= texts(page)
    assert not re.search(r"<b>|href|url\(| id=|https?:", page)
    assert dict(matplotlib.rcParams) == settings
    plot = hv.render(figure, backend="bokeh")
    for text in (plot.title.text, *plot.xaxis[0].major_label_overrides.values()):
        assert not re.search(r"\$\$|\\[(\[]", text)
    tips = [value for tool in plot.select(HoverTool) for _, value in tool.tooltips]
    assert tips
    assert all(re.fullmatch(r"@\{\w+\}", tip) for tip in tips)


def test_a_file_is_the_same_each_time_fits_its_width_and_is_never_overwritten(tmp_path):
    figure = fs.examples.pollination_web().plot(width=120)
    pdf = fs.figures.save(figure, tmp_path / "a.pdf").read_bytes()
    assert pdf == fs.figures.to_bytes(figure, "pdf")
    assert b"/FontFile2" in pdf  # TrueType, since journals refuse Type 3
    assert float(re.search(rb"/MediaBox \[ 0 0 (\S+)", pdf)[1]) <= 120 / 25.4 * 72
    with pytest.raises(fs.InputError, match="already exists"):
        fs.figures.save(figure, tmp_path / "a.pdf")


@pytest.mark.parametrize(
    "null",
    [
        np.random.default_rng(1).normal(size=1000),
        np.random.default_rng(1).binomial(200, 0.5, 1000) / 7,
        np.array([3.0] * 99 + [np.inf]),
    ],
)
def test_a_histogram_holds_every_finite_draw_and_marks_the_observed_value(null):
    figure = plot_distributions([Distribution("x", 20.0, "20", {"ME": null})], 200)
    bars, finite = layers(figure, hv.Rectangles, "Draws"), null[np.isfinite(null)]
    inside = [((bar.x0 <= finite) & (finite < bar.x1)).sum() for bar in bars.itertuples()]
    assert (inside, sum(inside)) == (list(bars.Draws), finite.size)
    assert figure.Segments.I.array()[0, 0] == 20


def test_effects_are_ranked_and_each_lies_at_its_tick():
    ses = {"a": -100, "b": 10, "c": np.nan, "d": 0}
    table = pd.DataFrame({"name": list(ses), "ses": list(ses.values()), "key": range(4)})
    table = table.assign(statistic="x", null="", status="consistent", observed=1, mean=1)
    figure = plot_effects(table, "", 400)
    plot = hv.render(figure, backend="bokeh")
    ticks, names = (axis[0].major_label_overrides for axis in (plot.xaxis, plot.yaxis))
    assert list(names.values()) == ["b", "d", "a", "c"]
    dots = layers(figure, hv.Points, "SES").itertuples()
    assert {names[dot.y]: ticks[dot.x] for dot in dots} == {"a": "−100", "b": "10", "d": "0"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"which": "pie"}, "Choose from 'matrix', 'web'"),
        ({"modules": 3}, "statistics.modules"),
        ({"modules": {"nobody": 1}}, "no node"),
        ({"links": [("a", "b")]}, "source and target"),
        ({"links": pd.DataFrame({"source": ["?"], "target": ["?"]})}, "lacks"),
        ({"width": 0}, "width must be"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(fs.InputError, match=message):
        network("bipartite").plot(**options)
