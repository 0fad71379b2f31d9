"""A model's description: the arguments that would build it again.

`replace`, `to_dict`, saving, loading and the checkpoint all work from it. So a new field needs
only an argument of the constructor, with a default, and an attribute of the same name.
"""

import hashlib
from inspect import signature
from typing import Any

import numpy as np

from fiberscope.model.edges import Edges
from fiberscope.model.network import Network

LABELS = ("row_labels", "column_labels")


def field_names(model_type: type) -> list[str]:
    """Return the names of the fields that describe a model."""
    return list(signature(model_type).parameters)


class Description(dict[str, Any]):
    """The value of each field. Labels aside, each is one of the `settings` or of the `tables`."""

    @property
    def settings(self) -> dict[str, Any]:
        """The fields that are plain values, which JSON can hold."""
        others = {*LABELS, "observed", *self.tables}
        return {name: value for name, value in self.items() if name not in others}

    @property
    def tables(self) -> dict[str, np.ndarray | Edges]:
        """The fields that are arrays or cells; of a network, its edges."""
        return {
            name: value.edges if isinstance(value, Network) else value
            for name, value in self.items()
            if isinstance(value, np.ndarray | Edges | Network)
        }

    @property
    def digest(self) -> str:
        """A short text that changes with any value in the `tables`."""
        digest = hashlib.sha256()
        for table in self.tables.values():
            for array in table if isinstance(table, Edges) else [table]:
                # Counts stay within the whole numbers that a float holds exactly.
                digest.update(np.append(array.size, array).astype("<f8").tobytes())
        return digest.hexdigest()[:16]
