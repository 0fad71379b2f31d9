"""A field that is added to the model's constructor is followed everywhere, with no other edit."""

from inspect import Parameter, signature

import numpy as np
import pytest
from run_helpers import small_model

import fiberscope as fs
from fiberscope.storage import loading

COST = np.linspace(0, 1, 144).reshape(12, 12)
SHORT_RUN = {"draws": 50, "seed": 1}


class CostedModel(fs.Model):
    def __init__(self, *arguments, gamma=0.0, cost=None, **others):
        super().__init__(*arguments, **others)
        self.gamma, self.cost = gamma, cost

    __signature__ = signature(fs.Model).replace(
        parameters=[
            *signature(fs.Model).parameters.values(),
            *(Parameter(name, Parameter.KEYWORD_ONLY) for name in ("gamma", "cost")),
        ]
    )


@pytest.fixture
def model(monkeypatch):
    monkeypatch.setattr(loading, "Model", CostedModel)
    return CostedModel(**small_model().description, gamma=0.3, cost=COST)


def test_replace_and_to_dict_follow(model):
    changed = model.replace(family="W")
    assert (changed.family, changed.gamma) == ("W", 0.3)
    np.testing.assert_array_equal(changed.cost, COST)
    assert model.replace(gamma=2).to_dict() == small_model().to_dict() | {"gamma": 2}


def test_saving_and_loading_follow(model, tmp_path):
    fs.sample(model, **SHORT_RUN).save(tmp_path / "run.nc")
    loaded = fs.load(tmp_path / "run.nc").model
    assert (loaded.gamma, loaded.observed) == (0.3, model.observed)
    np.testing.assert_array_equal(loaded.cost, COST)


def test_an_older_file_gets_the_default(model, tmp_path):
    fs.sample(small_model(), **SHORT_RUN).save(tmp_path / "run.nc")
    loaded = fs.load(tmp_path / "run.nc").model
    assert (loaded.gamma, loaded.cost) == (0.0, None)


@pytest.mark.parametrize(
    ("change", "refusal"),
    [({"gamma": 0.4}, "its gamma is 0.3, not 0.4"), ({"cost": COST * 0.999}, "its network is")],
)
def test_the_checkpoint_refuses_another_value(model, tmp_path, change, refusal):
    options = SHORT_RUN | {"checkpoint": tmp_path / "run.checkpoint"}
    first = fs.sample(model, **options)
    with pytest.raises(fs.InputError, match=refusal):
        fs.sample(model.replace(**change), **options)
    assert fs.sample(model.replace(), **options).networks() == first.networks()
