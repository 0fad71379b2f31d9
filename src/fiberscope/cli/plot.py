"""Draw a network as a sorted matrix or as a web."""

from argparse import ArgumentParser, Namespace

from fiberscope.cli.output import check_outputs, remark
from fiberscope.cli.reading import FILE_HELP, add_reading_options, read_network
from fiberscope.errors import InputError

EXAMPLES = ("visits.csv --matrix matrix.pdf", "visits.csv --web web.svg --modules --width 120")
PICTURES = ("matrix", "web")
ENDINGS = (".svg", ".pdf", ".png")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help=FILE_HELP)
    add = parser.add_argument_group("the figures").add_argument
    for name in PICTURES:
        add(f"--{name}", metavar="PATH", help=f"write the {name} (.svg, .pdf or .png)")
    add("--modules", action="store_true", help="find modules, and group the nodes by them")
    add("--title", default="", help="default: none")
    add("--width", type=float, metavar="MM", help="the most that a figure may take; default: 180")
    add("--overwrite", action="store_true", help="replace files that exist")
    add_reading_options(parser)


def run(arguments: Namespace) -> None:
    paths = {name: path for name in PICTURES if (path := getattr(arguments, name))}
    if not paths:
        raise InputError("Say what to draw, and where: --matrix matrix.pdf, --web web.svg or both.")
    check_outputs(arguments, **dict.fromkeys(PICTURES, ENDINGS))
    network = read_network(arguments)
    from fiberscope import figures, statistics

    modules = statistics.modules(network) if arguments.modules else None
    for name, path in paths.items():
        figure = network.plot(name, modules=modules, title=arguments.title, width=arguments.width)
        figures.save(figure, path, overwrite=arguments.overwrite)
        remark(f"Wrote {path}")
