"""The two command lines: `graphscribe`, and `run_exp.py` with the original's flags."""

import os
import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace, _SubParsersAction
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NoReturn

from graphscribe import __version__
from graphscribe.config.schema import DISTANCES, TEST, VALIDITY_TESTS, check_validity
from graphscribe.runner import commands, file_commands
from graphscribe.runner.execution import execute
from graphscribe.utils.formats.options import SUFFIXES, WRITABLE

Run = Callable[[Namespace], commands.Result]
AddCommand = Callable[[Run, str], ArgumentParser]  # Takes its summary, and gives its parser

LEVELS = ("DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL")
CONFIG_HELP = "a YAML file, or a shipped recipe such as gran_grid"
MODEL_HELP = "a run folder or a snapshot"
GRAPHS_HELP = "a file, a folder or a quoted glob"
OUTPUT_HELP = f"ending in {', '.join(SUFFIXES[name][0] for name in WRITABLE)}; add .gz to pack it"
VALID_HELP = f"{', '.join(VALIDITY_TESTS)}, or FILE.py:FUNCTION of a networkx graph"
OVERRIDE_HELP = "Trailing KEY=VALUE arguments override the config, as in train.lr=1e-3."
_WITHOUT_CONFIG = (
    commands.evaluate,
    file_commands.inspect,
    file_commands.convert,
    file_commands.draw,
)
_OVERRIDE = re.compile(r"[\w.]+=")


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"error: {message} (see {self.prog} --help)\n")


def main(argv: Sequence[str] | None = None) -> int:
    parser = _Parser(prog="graphscribe", description="Learn from graphs and generate new ones.")
    parser.add_argument("--version", action="version", version=__version__)
    command = partial(_add_command, parser.add_subparsers(required=True, metavar="COMMAND"))
    _add_model_commands(command)
    _add_evaluate(command)
    _add_file_commands(command)
    _add_experiments(command)
    return execute(_parse(parser, argv), own_process=argv is None)


def run_exp(argv: Sequence[str] | None = None) -> int:
    parser = _Parser(prog="run_exp.py", description="Train, or test.", epilog=OVERRIDE_HELP)
    parser.add_argument("-c", "--config_file", dest="config", required=True, help=CONFIG_HELP)
    parser.add_argument(
        "-t",
        "--test",
        dest="run",
        action="store_const",
        const=commands.test,
        default=commands.train,
        help="sample from the config's newest finished run, score the samples and draw them",
    )
    _add_shared(parser)
    parser.set_defaults(model=None, data=None)
    return execute(_parse(parser, argv), own_process=argv is None)


def _add_command(subparsers: _SubParsersAction, run: Run, summary: str) -> ArgumentParser:
    sub = subparsers.add_parser(run.__name__, help=summary, description=summary)
    sub.set_defaults(run=run)
    _add_shared(sub)
    if run not in _WITHOUT_CONFIG:
        sub.epilog = OVERRIDE_HELP
        required = run in (commands.bench, commands.sweep)
        sub.add_argument("-c", "--config", required=required, help=CONFIG_HELP)
    return sub


def _add_model_commands(command: AddCommand) -> None:
    sub = command(commands.train, "train a model")
    sub.add_argument(
        "data",
        type=Path,
        nargs="?",
        help="your graphs: EdgeScan chooses its settings, and is tested",
    )
    _add_reading(sub)

    sub = command(commands.test, "score and draw a generator's samples, or a classifier's answers")
    sub.add_argument("model", type=Path, nargs="?", help=f"{MODEL_HELP}; or give -c alone")

    sub = command(commands.sample, "write new graphs")
    sub.add_argument("model", type=Path, help=MODEL_HELP)
    sub.add_argument("-n", "--count", type=_at_least(1), required=True, help="how many")
    sub.add_argument("-o", "--output", type=Path, required=True, help=OUTPUT_HELP)
    sub.add_argument("--seed", type=_at_least(0), help="default: the config's")
    sub.add_argument("--draw", type=Path, metavar="PNG", help="also draw the first samples")
    _add_steering(sub)

    sub = command(commands.score, "print each graph's log-likelihood, in nats")
    sub.add_argument("model", type=Path, help=MODEL_HELP)
    sub.add_argument("file", type=Path, help=GRAPHS_HELP)
    _add_reading(sub)
    sub.add_argument(
        "--order",
        choices=("model", "given"),
        default="model",
        help="number the nodes as in training (default), or as in the file",
    )
    sub.add_argument(
        "--orders",
        type=_at_least(1),
        metavar="N",
        help="draws of a random node order to sum over (default: 16 for EdgeScan, else 1)",
    )


def _add_evaluate(command: AddCommand) -> None:
    sub = command(commands.evaluate, "score anyone's samples against reference graphs")
    sub.add_argument("samples", type=Path, nargs="+", help=f"{GRAPHS_HELP}; a row each")
    _add_reading(sub)
    sub.add_argument("--reference", type=Path, required=True, help="real graphs to compare with")
    sub.add_argument("--train", type=Path, help="the training graphs, for novelty and for scale")
    sub.add_argument("--valid", type=_checked(check_validity), metavar="TEST", help=VALID_HELP)
    sub.add_argument(
        "--distances",
        type=_checked(_distances),
        default=["gran"],
        metavar="A,B",
        help=f"from {', '.join(DISTANCES)} (default: gran)",
    )
    sub.add_argument("--count", type=_at_least(1), help="average over draws of this many samples")
    sub.add_argument("--seed", type=_at_least(0), default=0, help="for draws and permutations")
    sub.add_argument(
        "--bare", action="store_true", help="no spreads, tests, other rows or warnings"
    )
    sub.add_argument(
        "-o",
        "--output",
        type=Path,
        action="append",
        default=[],
        help="also write a .html, .json, .csv, .md or .tex file; may be repeated",
    )


def _add_file_commands(command: AddCommand) -> None:
    sub = command(file_commands.inspect, "say what is read from graph files, and what is left out")
    sub.add_argument("file", type=Path, help=GRAPHS_HELP)
    _add_reading(sub)

    sub = command(file_commands.convert, "write graphs in another format")
    sub.add_argument("file", type=Path, help=GRAPHS_HELP)
    sub.add_argument("output", type=Path, help=OUTPUT_HELP)
    sub.add_argument("--to", choices=WRITABLE, help="the format to write, whatever the name")
    _add_reading(sub)

    sub = command(file_commands.draw, "draw a sheet of graphs")
    sub.add_argument("file", type=Path, help=GRAPHS_HELP)
    sub.add_argument("-o", "--output", type=Path, required=True, help="a .png, .pdf or .svg file")
    sub.add_argument(
        "-n",
        "--count",
        type=_at_least(1),
        default=commands.MAX_DRAWN,
        help="at most so many, spread through the data (default: %(default)s)",
    )
    _add_reading(sub)

    sub = command(commands.dataset, "write a data set's train, val and test graphs")
    sub.add_argument("-o", "--output", type=Path, required=True, help="a folder for the files")
    sub.add_argument(
        "--to", choices=WRITABLE, help="default: graph6, or jsonl if that is too plain"
    )


def _add_experiments(command: AddCommand) -> None:
    sub = command(commands.bench, "time loading, forward, backward, evaluation and sampling")
    sub.add_argument("--steps", type=_at_least(1), default=30, help="steps to time (default: 30)")
    sub.add_argument(
        "--warmup", type=_at_least(0), default=5, help="steps before them (default: 5)"
    )

    sub = command(commands.sweep, "train and test a grid of settings and seeds, and compare them")
    sub.add_argument(
        "--vary",
        action="append",
        default=[],
        metavar="KEY=A,B,C",
        help="a key and its values; repeat it for a grid",
    )
    sub.add_argument(
        "--seeds", type=_seeds, default=[], metavar="1,2,3", help="default: the config's"
    )


def _add_steering(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("steering (all but --require need EdgeScan)").add_argument
    add("--class", dest="graph_class", metavar="NAME", help="draw graphs of this class")
    add("--nodes", type=_at_least(1), metavar="N", help="draw graphs of exactly this size")
    add("--from", dest="start", type=Path, metavar="FILE", help="grow the one graph in this file")
    add("--max-degree", type=_at_least(1), metavar="N", help="give no node more neighbours")
    add("--connected", action="store_true", help="keep each graph in one piece")
    add("--acyclic", action="store_true", help="close no cycle; if directed, no directed one")
    add(
        "--require",
        type=_checked(check_validity),
        metavar="TEST",
        help=f"keep only graphs that pass: {VALID_HELP}",
    )


def _add_shared(parser: ArgumentParser) -> None:
    parser.add_argument("-l", "--log_level", type=str.upper, choices=LEVELS, default="INFO")
    parser.add_argument("-m", "--comment", metavar="TEXT", help="a note for the log")
    parser.add_argument("--json", action="store_true", help="print the result as one JSON object")


def _add_reading(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("reading graphs")
    group.add_argument(
        "--format",
        type=str.lower,
        choices=SUFFIXES,
        metavar="NAME",
        help=f"{', '.join(SUFFIXES)} (default: by name and content)",
    )
    for kind, labels in (("node", "node labels"), ("edge", "edge labels"), ("graph", "classes")):
        summary = f"the attribute or column that holds the {labels}, or none"
        group.add_argument(f"--{kind}-label", metavar="NAME", help=summary)
    either = group.add_mutually_exclusive_group()
    for flag, value, summary in (
        ("--directed", True, "read each edge as an arc from its first node"),
        ("--undirected", False, "leave out direction"),
    ):
        either.add_argument(flag, dest="directed", action="store_const", const=value, help=summary)


def _at_least(least: int) -> Callable[[str], int]:
    def convert(text: str) -> int:
        if not text.isdecimal() or int(text) < least:
            raise ArgumentTypeError(f"expected a whole number from {least} up, not {text!r}")
        return int(text)

    return convert


def _checked(convert: Callable[[str], object]) -> Callable[[str], object]:
    """argparse would hide a ValueError's message."""

    def checked(text: str) -> object:
        try:
            return convert(text)
        except ValueError as error:
            raise ArgumentTypeError(str(error)) from None

    return checked


def _distances(text: str) -> list[str]:
    return TEST["distances"].check([word.strip() for word in text.split(",")])


def _seeds(text: str) -> list[int]:
    return list(dict.fromkeys(_at_least(0)(word.strip()) for word in text.split(",")))


def _parse(parser: ArgumentParser, argv: Sequence[str] | None) -> Namespace:
    """Overrides may stand anywhere among the flags."""
    args, extra = parser.parse_known_args(argv)
    optional = {commands.train: "data", commands.test: "model"}.get(args.run, "")
    path = getattr(args, optional, None)
    if path and _OVERRIDE.match(str(path)) and not path.exists():
        words = sys.argv[1:] if argv is None else argv  # Path would tidy the value's slashes.
        extra = [next(w for w in words if Path(w) == path), *extra]
        setattr(args, optional, None)
    for word in extra:
        if not _OVERRIDE.match(word) and os.path.exists(word):  # noqa: PTH110, as it never raises
            parser.error(f"unexpected argument {word!r}; for many files, put the glob in quotes")
        if args.run in _WITHOUT_CONFIG:
            parser.error(f"unexpected argument {word!r}; this command takes flags, not KEY=VALUE")
        if not _OVERRIDE.match(word):
            parser.error(f"unexpected argument {word!r}; overrides look like KEY=VALUE")
    args.overrides = extra
    return args
