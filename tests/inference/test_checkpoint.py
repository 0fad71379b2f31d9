import pytest

import fiberscope as fs


def test_a_stopped_test_resumes_to_the_same_result(tmp_path, monkeypatch):
    web, options = fs.examples.pollination_web(), {"seed": 1, "checkpoint": tmp_path / "progress"}
    monkeypatch.setattr("fiberscope.tuning.constants.PARK_CELLS", 10_000)
    calls, allowed = [], 500

    def heaviest(network):
        calls.append(1)
        if len(calls) > allowed:
            raise RuntimeError("stop")
        return network.edges.weights.max()

    with pytest.raises(fs.InputError, match="stop"):
        fs.null_test(web, [heaviest], **options)
    allowed = 10**9
    resumed, whole = fs.null_test(web, [heaviest], **options), fs.null_test(web, [heaviest], seed=1)
    assert resumed.table.equals(whole.table)
    assert resumed.cells.table.equals(whole.cells.table)
