"""Messages carry the options that they recommend, and the commands word them as flags."""

import ast
import pickle
import re
from pathlib import Path

import pytest

import fiberscope as fs
from fiberscope.cli import build_parser
from fiberscope.cli.messages import with_flags
from fiberscope.errors import Choice, Message, Remedy

PACKAGE = Path(fs.__file__).parent
COMMANDS = build_parser()._subparsers._group_actions[0].choices
FLAGS = {flag for command in COMMANDS.values() for flag in command._option_string_actions}


def syntax_nodes(pattern):
    for path in PACKAGE.glob(pattern):
        yield from ast.walk(ast.parse(path.read_text(encoding="utf-8")))


def test_the_reader_spells_no_option_in_plain_text():
    texts = [node.value for node in syntax_nodes("io/*.py") if isinstance(node, ast.Constant)]
    messages = [text for text in texts if isinstance(text, str) and not set(text) & set("\n`")]
    assert len(messages) > 100
    assert not [text for text in messages if re.search(r" \w+=", text)]


def test_every_remedy_is_worded_with_flags_that_exist():
    advised = set()
    for node in syntax_nodes("**/*.py"):
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "Remedy":
            options = {each.arg: literal(each.value) for each in node.keywords if each.arg}
            advised |= set(re.findall(r"--[a-z-]+", with_flags(Remedy(**options))))
    assert len(advised) > 15
    assert advised <= FLAGS


def literal(node):
    try:
        return ast.literal_eval(node)
    except ValueError:
        return ...


def test_labels_are_not_taken_for_advice():
    label = "a kind=x"
    error = fs.InputError(f"The row {label} is odd. Give ", Remedy(drop=label, header=False), ".")
    assert str(error) == "The row a kind=x is odd. Give drop='a kind=x', header=False."
    assert with_flags(error) == "The row a kind=x is odd. Give --drop 'a kind=x' --no-header."


@pytest.mark.parametrize(
    ("error", "flags"),
    [
        (fs.InputError("Quoted: ", fs.LimitError("use ", Remedy(executor=...))), "use --scheduler"),
        (fs.AmbiguousError("Two.", [Choice("so", {"sheet": "-a"})]), "If so, give --sheet=-a."),
        (fs.StartError(5, 4, 3), "has it as --start."),
        (fs.ConvergenceError(Message("; ").join(["wait", Remedy(effort=2)])), "wait; --effort 2"),
    ],
)
def test_remedies_survive_the_way_back_from_a_worker(error, flags):
    returned = pickle.loads(pickle.dumps(error))
    assert (type(returned), str(returned)) == (type(error), str(error))
    assert with_flags(returned).endswith(flags)
