"""Node labels as JSON, each keeping its type."""

import math
import warnings
from collections.abc import Callable, Hashable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

import numpy as np

from fiberscope.model.labels import Labels
from fiberscope.tables import label_texts


def encode_labels(labels: Labels) -> list[Any]:
    """Return labels as values for strict JSON. If some have no plain type, all become text."""
    try:
        return [_encode(label) for label in labels]
    except TypeError as error:
        warnings.warn(f"Labels of the type {error} are saved as text.", stacklevel=2)
        return list(label_texts(labels))


def decode_labels(saved: list[Any]) -> Labels:
    """Undo `encode_labels`."""
    return tuple(map(_decode, saved))


def _encode(label: Any) -> Any:
    match label:
        case np.generic():
            return _encode(label.item())
        case float() if not math.isfinite(label):
            return {"float": str(label)}
        case None | str() | int() | float():
            return label
        case tuple():
            return {"tuple": list(map(_encode, label))}
        case frozenset():
            return {"frozenset": list(map(_encode, label))}
        case bytes():
            return {"bytes": label.hex()}
        case datetime():
            return {"datetime": label.isoformat()}
        case date():
            return {"date": label.isoformat()}
        case time():
            return {"time": label.isoformat()}
        case timedelta():
            return {"timedelta": [label.days, label.seconds, label.microseconds]}
        case Decimal():
            return {"decimal": str(label)}
    raise TypeError(type(label).__name__)


_DECODERS: dict[str, Callable[[Any], Hashable]] = {
    "float": float,
    "tuple": decode_labels,
    "frozenset": lambda items: frozenset(decode_labels(items)),
    "bytes": bytes.fromhex,
    "datetime": datetime.fromisoformat,
    "date": date.fromisoformat,
    "time": time.fromisoformat,
    "timedelta": lambda parts: timedelta(*parts),
    "decimal": Decimal,
}


def _decode(saved: Any) -> Hashable:
    if not isinstance(saved, dict):
        return saved
    ((kind, value),) = saved.items()
    return _DECODERS[kind](value)
