"""The commands that work on graph files alone. Like the others, they import late."""

from argparse import Namespace

from graphscribe.config.errors import InputError
from graphscribe.runner.commands import PICTURE_SUFFIXES, Result, check_output
from graphscribe.utils.formats.options import ReadOptions

MAX_SHEET = 400  # graphs


def inspect(args: Namespace) -> Result:
    from graphscribe.utils.formats.reader import survey
    from graphscribe.utils.formats.summary import as_text, summarise

    summary = summarise(*survey(args.file, ReadOptions.of(vars(args))))
    return Result(summary, as_text(summary))


def convert(args: Namespace) -> Result:
    from graphscribe.utils.formats.attributes import log_notes
    from graphscribe.utils.formats.reader import survey
    from graphscribe.utils.formats.writer import check_writable, write_and_count

    check_writable(args.output, args.to)
    if args.output.resolve() == args.file.resolve():
        raise InputError(f"{args.output}: is the input, and would be overwritten")
    graphs, findings = survey(args.file, ReadOptions.of(vars(args)))
    log_notes(findings, args.file)
    written = write_and_count(args.output, graphs, args.to)
    notes = findings.notes + written.notes
    data = {"graphs": written.graphs, "output": str(args.output), "notes": notes}
    return Result(data, f"wrote {written.graphs} graphs to {args.output}")


def draw(args: Namespace) -> Result:
    from graphscribe.utils.drawing.sheets import CELL, Style, draw_sheet, evenly
    from graphscribe.utils.formats.reader import read_graphs

    check_output(args.output, PICTURE_SUFFIXES, "-o")
    if args.count > MAX_SHEET:
        raise InputError(f"-n: a sheet holds at most {MAX_SHEET} graphs")
    graphs = read_graphs(args.file, ReadOptions.of(vars(args)))
    shown, title = evenly(graphs, args.count), args.file.name
    if len(shown) < len(graphs):
        title += f": {len(shown)} of {len(graphs):,}"
    columns = max(min(len(shown), 4), round(len(shown) ** 0.5))
    draw_sheet(args.output, {title: shown}, Style(columns, cell=max(CELL, 4 * CELL / columns)))
    data = {"graphs": len(shown), "output": str(args.output)}
    return Result(data, f"drew {len(shown)} of {len(graphs)} graphs in {args.output}")
