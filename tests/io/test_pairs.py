"""Files of forbidden and fixed pairs."""

import io

import pandas as pd
import pytest
from exports import VISITS, as_r_writes, matrix_of, read, workbook

import fiberscope as fs

WEB = read(VISITS)
NEVER = pd.DataFrame({"plant": ["sage", "thyme", "vetch"], "visitor": ["moth", "bee", "fly"]})
FORBIDDEN = [(*pair, 0) for pair in NEVER.values.tolist()]
MASK = matrix_of(VISITS) == 0


def read_pairs(data, *network, **options):
    return fs.read_pairs(data.encode() if isinstance(data, str) else data, *network, **options)


@pytest.mark.parametrize(
    "data",
    [
        NEVER,
        NEVER.set_axis([4, 9, 11]),
        NEVER.to_csv(),
        NEVER.to_csv(index=False, header=False),
        NEVER.to_csv(header=False),
        NEVER.to_csv(index=False, header=["nominator", "nominee"]),
        NEVER.assign(reason="too deep").to_csv(index=False) + "Source: the flora\n",
        as_r_writes(NEVER),
        as_r_writes(NEVER.set_axis(["a", "b"], axis=1)),
        as_r_writes(NEVER, " ", corner=False),
        workbook(pairs=[["plant", "visitor"], *NEVER.values.tolist()]),
        MASK,
        MASK.to_csv(),
        MASK.astype(int).to_csv(),
        MASK.astype(int).where(MASK).to_csv(),
        as_r_writes(MASK),
    ],
    ids=lambda data: type(data).__name__,  # a workbook's bytes hold the time
)
def test_forbidden_pairs_in_any_form(data):
    assert read_pairs(data) == read_pairs(data, WEB) == FORBIDDEN


def test_fixed_pairs_keep_their_counts():
    held = VISITS[:2]
    for data in (held, held.to_csv(), as_r_writes(held), "a;b;held at\nsage;bee;7\nsage;fly;2\n"):
        assert read_pairs(data) == [("sage", "bee", 7), ("sage", "fly", 2)]
    assert fs.Model.from_network(WEB, fixed=read_pairs(held)).fixed == {(0, 0): 7, (0, 1): 2}


def test_a_doubtful_count_is_asked_about():
    text = NEVER.assign(depth=[4, 5, 9]).to_csv(index=False)
    with pytest.raises(fs.AmbiguousError, match="weight=False"):
        read_pairs(text)
    assert read_pairs(text, weight=False) == FORBIDDEN


def test_the_network_settles_the_header_and_the_spelling():
    assert read_pairs("qui,quem\nSAGE,moth\nthyme,Bee\nvetch,fly\n", WEB) == FORBIDDEN
    with pytest.raises(fs.InputError, match="No row is labelled 'sagee'. Close are 'sage'"):  # noqa: RUF043
        read_pairs("sagee,moth\n", WEB)
    numbered = fs.Network.from_matrix([[1, 0, 2], [3, 1, 0]])
    assert read_pairs("from,to\n0,1.0\n", numbered) == [(0, 1, 0)]


def test_a_matrix_may_mark_the_allowed_pairs():
    allowed = (~MASK).astype(int).to_csv()
    with pytest.raises(fs.AmbiguousError, match="forbidden=0"):
        read_pairs(allowed, WEB)
    assert read_pairs(allowed, WEB, forbidden=0) == FORBIDDEN
    bare = MASK.astype(int)[list(WEB.column_labels)].to_csv(index=False, header=False)
    assert read_pairs(bare, WEB) == FORBIDDEN


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sage,fly\nvetch,moth\nsage,fly\n", "twice, on lines 1 and 3"),
        ("sage,fly,-1\n", "negative"),
        (matrix_of(VISITS).to_csv(), "only 0 and 1"),
        ("*Vertices 2\n*Arcs\n1 2\n", "Pass a CSV file"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(fs.InputError, match=message):
        read_pairs(text)


def test_a_test_checks_the_labels_of_a_file_before_it_runs():
    with pytest.raises(fs.InputError, match="No column is labelled 'wasp'"):
        fs.null_test(WEB, fixed=io.BytesIO(b"plant,visitor\nsage,wasp\n"))
