"""Options that several commands share. One that is not given keeps the library's default."""

from __future__ import annotations

import math
import re
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from fiberscope.errors import InputError

if TYPE_CHECKING:
    from fiberscope.kernels import Kernel

KEEP_FLAGS = {"--strengths-only": ("strengths",), "--keep-degrees": ("strengths", "degrees")}


def whole(text: str) -> int:
    """Read a whole number as people type one: 10000, 10,000, 10_000 or 1e4."""
    if re.fullmatch(r"-?(\d{1,100}|\d{1,3}([,_]\d{3}){1,30})", text):
        return int(re.sub("[,_]", "", text))
    if re.fullmatch(r"\d+(\.\d+)?[eE]\+?\d+", text) and float(text).is_integer():
        return int(float(text))
    raise ArgumentTypeError(f"{text!r:.40} is not a whole number")


def given(arguments: Namespace, *names: str) -> dict[str, Any]:
    """Return those of the named options that were given."""
    return {name: value for name in names if (value := getattr(arguments, name)) is not None}


def add_model_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("the model")
    add = group.add_argument
    add("--family", type=str.upper, choices=("ME", "W", "B"), help="the law; default: ME")
    add("--layers", type=whole, metavar="M", help="layers of the laws W and B; default: 1")
    add("--self-loops", action=BooleanOptionalAction, help="default: allowed if FILE has one")
    add("--drop-loops", action="store_true", help="leave FILE's self-loops out")
    add(
        "--fixed",
        metavar="PAIRS",
        help="a file of forbidden pairs, or of pairs and their counts; its reading flags are "
        "those of FILE with fixed- in front, as in --fixed-sheet and --no-fixed-header",
    )
    kept = group.add_mutually_exclusive_group()
    add_keep(kept, "--strengths-only", "leave the number of edges free")
    add_degrees_and_costs(group, kept)


def add_keep(group: Any, flag: str, text: str) -> None:
    group.add_argument(flag, dest="keep", action="store_const", const=KEEP_FLAGS[flag], help=text)


def add_degrees_and_costs(group: Any, kept: Any = None) -> None:
    """Add the options that hold more than the strengths and the number of edges."""
    add_keep(kept or group, "--keep-degrees", "hold each node's number of partners too")
    add_cost_files(group)
    group.add_argument(
        "--gamma",
        type=_gamma,
        metavar="G",
        help="weigh each event by exp(-G * cost); default: fitted to FILE's mean cost",
    )


def add_cost_files(group: Any) -> None:
    add = group.add_mutually_exclusive_group().add_argument
    add(
        "--cost",
        metavar="COSTS",
        help="a matrix or a list of each pair's cost; its reading flags start with cost-",
    )
    add(
        "--coordinates",
        metavar="PLACES",
        help="a file of node,x,y or node,lat,lon, whose distances are the costs; its reading flags "
        "start with coordinates-",
    )


def model_options(arguments: Namespace) -> dict[str, Any]:
    """Return the options that were given, other than files, as arguments of a model."""
    options = given(arguments, "family", "layers", "self_loops", "keep", "gamma")
    is_me = arguments.family in (None, "ME") and not getattr(arguments, "nulls", None)
    if is_me and arguments.layers not in (None, 1):
        raise InputError("The law ME has no layers. Give --family W or B, or leave out --layers.")
    return options


def add_kernel_options(parser: ArgumentParser, default: str = "line") -> None:
    """`default` is only for the help; `kernel_of` applies it."""
    add = parser.add_argument_group("the kernel").add_argument
    add("--kernel", choices=("line", "unit"), help=f"default: {default}")
    add("--rho", type=float, help="the share of steps that attempt a bridge")
    add("--cap", type=whole, metavar="N", help="the most substeps in a bridge")
    add("--sigma", type=float, help="line kernel: how far a bridge strays in its number of edges")
    add("--rules", type=_shares, metavar="RULE=SHARE,...", help="line kernel: the mix of moves")
    add("--lam", type=float, help="unit kernel: a bridge's penalty for each edge off the target")


def kernel_of(arguments: Namespace, default: str = "line") -> Kernel:
    """Return the kernel that the options ask for."""
    from fiberscope.kernels.settings import KERNELS

    kernel = KERNELS[arguments.kernel or default]
    parameters = given(arguments, "rho", "cap", "sigma", "rules", "lam")
    for name in sorted(parameters.keys() - kernel.__dataclass_fields__.keys()):
        raise InputError(
            f"The {kernel.name} kernel has no --{name}. Leave it out, or choose the other --kernel."
        )
    return kernel(**parameters)


def _gamma(text: str) -> float:
    with suppress(ValueError):
        if math.isfinite(gamma := float(text)):
            return gamma
    raise ArgumentTypeError(f"write it as 0.3 or 3.6e-5, not {text!r:.40}")


def _shares(text: str) -> dict[str, float]:
    try:
        pairs = (part.split("=") for part in text.split(","))
        return {rule.strip(): float(share) for rule, share in pairs}
    except ValueError:
        raise ArgumentTypeError(f"write it as pair=1,cycle=0.5, not {text!r}") from None
