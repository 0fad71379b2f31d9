"""The three laws. Each weighs a table by the product of d(t) over its cells."""

from dataclasses import dataclass

import numpy as np

from fiberscope.errors import InputError
from fiberscope.limits import MAX_LAYERS, MAX_TOTAL, whole_number

FAMILIES = ("ME", "B", "W")


@dataclass(frozen=True)
class Family:
    """ME: d = 1/t!.  B: d = C(M, t).  W: d = C(M + t − 1, t).  M is `layers`."""

    name: str
    layers: int

    @classmethod
    def named(cls, name: object, layers: object = 1) -> Family:
        """Validate a user's choice. Layers do not change the law of ME, so it always has one."""
        spelled = str(name).upper()
        if spelled not in FAMILIES:
            raise InputError(
                f"There is no family {name!r}. Choose 'ME' (distinguishable events), 'W' (with one "
                "layer, all tables equally likely) or 'B' (at most `layers` events per pair)."
            )
        count = whole_number("layers", layers, 1, MAX_LAYERS)
        return cls(spelled, 1 if spelled == "ME" else count)

    @property
    def alpha_beta(self) -> tuple[int, int]:
        """The constants in d(t + 1)/d(t) = (α + βt)/(t + 1)."""
        return self.layers, {"ME": 0, "B": -1, "W": 1}[self.name]

    @property
    def ceiling(self) -> int:
        """The largest count that a cell may hold."""
        return self.layers if self.name == "B" else MAX_TOTAL

    @property
    def is_uniform(self) -> bool:
        """Whether all tables are equally likely, so that energy is constant."""
        return self.name != "ME" and self.layers == 1

    def energy(self, counts: np.ndarray) -> float:
        """Return −Σ log d(t) over the given cells."""
        from scipy.special import betaln, gammaln

        t = np.asarray(counts, dtype=float)
        if self.name == "ME":
            return float(gammaln(t + 1).sum())
        # d is C(t + rest, t). As a difference of log-gammas it would lose digits for large M.
        rest = self.layers - t if self.name == "B" else np.full_like(t, self.layers - 1)
        if (rest < 0).any():
            return np.inf
        energies = np.log1p(t + rest) + betaln(t + 1, rest + 1)
        return float(energies[(t > 0) & (rest > 0)].sum())

    def __str__(self) -> str:
        if self.name == "ME":
            return "ME"
        return f"{self.name} with {self.layers:,} layer{'s' if self.layers > 1 else ''}"
