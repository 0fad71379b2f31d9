"""A field that is added to the model's constructor is followed everywhere, with no other edit."""

from inspect import Parameter, signature

import numpy as np
import pytest
from run_helpers import small_model

import fiberscope as fs
from fiberscope.storage import loading

TOLLS = np.linspace(0, 1, 144).reshape(12, 12)
SHORT_RUN = {"draws": 50, "seed": 1}


class TolledModel(fs.Model):
    def __init__(self, *arguments, decay=0.0, tolls=None, **others):
        super().__init__(*arguments, **others)
        self.decay, self.tolls = decay, tolls

    __signature__ = signature(fs.Model).replace(
        parameters=[
            *signature(fs.Model).parameters.values(),
            *(Parameter(name, Parameter.KEYWORD_ONLY) for name in ("decay", "tolls")),
        ]
    )


@pytest.fixture
def model(monkeypatch):
    monkeypatch.setattr(loading, "Model", TolledModel)
    return TolledModel(**small_model().description, decay=0.3, tolls=TOLLS)


def test_replace_and_to_dict_follow(model):
    changed = model.replace(family="W")
    assert (changed.family, changed.decay) == ("W", 0.3)
    np.testing.assert_array_equal(changed.tolls, TOLLS)
    assert model.replace(decay=2).to_dict() == small_model().to_dict() | {"decay": 2}


def test_saving_and_loading_follow(model, tmp_path):
    fs.sample(model, **SHORT_RUN).save(tmp_path / "run.nc")
    loaded = fs.load(tmp_path / "run.nc").model
    assert (loaded.decay, loaded.observed) == (0.3, model.observed)
    np.testing.assert_array_equal(loaded.tolls, TOLLS)


def test_an_older_file_gets_the_default(model, tmp_path):
    fs.sample(small_model(), **SHORT_RUN).save(tmp_path / "run.nc")
    loaded = fs.load(tmp_path / "run.nc").model
    assert (loaded.decay, loaded.tolls) == (0.0, None)


@pytest.mark.parametrize(
    ("change", "refusal"),
    [({"decay": 0.4}, "its decay is 0.3, not 0.4"), ({"tolls": TOLLS * 0.999}, "its network is")],
)
def test_the_checkpoint_refuses_another_value(model, tmp_path, change, refusal):
    options = SHORT_RUN | {"checkpoint": tmp_path / "run.checkpoint"}
    first = fs.sample(model, **options)
    with pytest.raises(fs.InputError, match=refusal):
        fs.sample(model.replace(**change), **options)
    assert fs.sample(model.replace(), **options).networks() == first.networks()
