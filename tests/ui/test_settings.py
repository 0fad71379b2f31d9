"""Settings: their check, their address, and the Python that they offer."""

import pytest

import fiberscope as fs
from fiberscope.ui.app.workspace import Workspace
from fiberscope.ui.components.markup import badge, html, table
from fiberscope.ui.pages.explore import ExploreSettings


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("chains", "0"),
        ("chains", "1e9"),
        ("chains", "2.5"),
        ("seed", "9" * 5000),
        ("rho", "nan"),
        ("cap", "inf"),
        ("size", "99999999"),
        ("network", "../secret"),
        ("workspace", "workspace"),
        ("name", "name"),
    ],
)
def test_a_bad_value_is_named_briefly_and_changes_nothing(name, text):
    settings = ExploreSettings()
    before = settings.param.values()
    (fault,) = settings.assign({name: text})
    assert text[:8] in fault
    assert len(fault) < 250
    assert settings.param.values() == before


@pytest.mark.parametrize(
    "values",
    [
        {"rho": 0.9, "kernel": "unit", "lam": 2.5},
        {"network": "capped"},
        {"network": "capped", "family": "ME", "pace": "full"},
        {"network": "heavy-tailed", "size": 100, "family": "B", "loops": "yes"},
    ],
)
def test_the_address_and_the_python_both_reproduce_the_settings(values):
    settings, restored = ExploreSettings(), ExploreSettings()
    assert settings.assign(values) == restored.assign(settings.query()) == []
    assert {name: getattr(restored, name) for name in values} == values
    assert restored.query() == settings.query()
    names = {"fs": fs}
    exec(f"{settings.model_code()}\n{settings.kernel_code()}", names)
    assert names["model"].to_dict() == restored.model().to_dict()
    assert names["kernel"] == restored.configured_kernel()


@pytest.mark.parametrize(("family", "layers"), [("W", 4), ("B", 1)])
def test_a_given_model_is_sampled_as_it_is(family, layers):
    model = fs.Model([2] * 4, [2] * 4, None, family, layers, self_loops=False, fixed={(0, 1): 1})
    settings = ExploreSettings()
    settings.join(Workspace(model))
    assert settings.model().to_dict() == model.to_dict()
    assert "yours" not in ExploreSettings().param.network.objects


def test_a_new_kernel_brings_its_defaults_but_keeps_what_was_chosen():
    settings = ExploreSettings()
    settings.assign({"rho": 0.3})
    settings.assign({"kernel": "unit"})
    assert settings.configured_kernel() == fs.UnitKernel(rho=0.3)


def test_plain_strings_never_become_markup():
    shown = html("<p>{}</p>", table(["<a>"], [[badge("good", "<a>"), "<a>"]]))
    assert shown.count("&lt;a&gt;") == 3
    assert "<a>" not in shown
