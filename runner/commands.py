"""What each command does. Each imports only what it needs, so that none waits for torch in vain."""

import logging
import math
from argparse import Namespace
from collections import deque
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from graphscribe.config.errors import InputError
from graphscribe.config.launch import launched
from graphscribe.utils.formats.options import NO_LABEL, SUFFIXES, ReadOptions

log = logging.getLogger(__name__)

MAX_DRAWN = 24  # by `sample --draw`
PICTURE_SUFFIXES = (".png", ".pdf", ".svg")
_TRAIT_KEYS = ("node_label", "edge_label", "directed", "graph_label")  # In the order of Traits


class Result(NamedTuple):
    data: dict[str, Any]  # Printed with --json
    text: str  # Printed without


def train(args: Namespace) -> Result:
    """Given data, it also tests."""
    from graphscribe.config.loader import find_config, load_config, make_config

    if not (args.config or args.data):
        raise InputError("name a file or folder of graphs, or a config with -c")
    words = [
        *(_settings_for(args.data) if args.data else []),
        *args.overrides,
        *_as_overrides(args),
    ]
    source = find_config(args.config) if args.config else None
    tree = {"model": {"name": "EdgeScan"}}
    config = load_config(source, words) if source else make_config(tree, words)

    from graphscribe.runner import trained
    from graphscribe.runner.registry import RUNNERS

    runner = RUNNERS[config.runner](config, source)
    folder, state = runner.train().path, runner.state
    summary = {"epochs": state.epoch, "steps": state.updates, "best_loss": state.best_loss}
    result = {"run_dir": str(folder), "seconds": state.seconds, **summary}
    if args.data and not runner.testable:
        log.warning("too few graphs to hold any out, so there is no report")
    elif args.data and not runner.interrupted:
        found = trained.locate(folder, args.config, words)  # The config may name code to run.
        report = runner.test(found)
        text = "" if launched().rank else f"{runner.describe(report)}\n\n{folder}"
        return Result(result | {"test": report}, text)
    return Result(result, str(folder))


def _settings_for(data: Path) -> list[str]:
    """The name is never a built-in set's, whose rules would then apply."""
    from graphscribe.utils.formats.paths import is_glob

    if not (data.exists() or is_glob(data)):
        raise InputError(f"{data}: no such file or folder")
    if data.suffix.lower() in (".yaml", ".yml"):
        raise InputError(f"{data}: is a config, not graphs; put -c before it")
    given = data.is_dir() and any(data.glob("train.*"))
    name = data.name if data.suffix or is_glob(data) else f"{data.resolve().name}_graphs"
    return [f"dataset.name={name}", f"dataset.data_path={data}", *["dataset.split=given"] * given]


def _as_overrides(args: Namespace) -> list[str]:
    """The flags for reading graphs, as the config's keys."""
    options = ReadOptions.of(vars(args))._asdict().items()
    return [f"dataset.{key}={value}" for key, value in options if value is not None]


def test(args: Namespace) -> Result:
    from graphscribe.runner import trained
    from graphscribe.runner.registry import RUNNERS

    located = trained.locate(args.model, args.config, args.overrides)
    runner = RUNNERS[located.config.runner]
    report = runner.test(located)
    return Result(report, "" if launched().rank else runner.describe(report))


def sample(args: Namespace) -> Result:
    from graphscribe.utils.formats.writer import check_writable, write_and_count

    check_writable(args.output)
    if args.draw:
        check_output(args.draw, PICTURE_SUFFIXES, "--draw")

    from graphscribe.runner import trained
    from graphscribe.runner.steering import Steering, Tally, read_start, steered

    located = trained.locate(args.model, args.config, args.overrides)
    config, model = located.config, trained.load_generator(located)
    seed = config.seed if args.seed is None else args.seed
    asked: dict[str, Any] = {key: getattr(args, key, None) for key in Steering._fields}
    asked["start"] = asked["start"] and read_start(args.start, config.dataset)
    steering, require, tally = Steering(**asked), getattr(args, "require", None), Tally()
    graphs = steered(model, args.count, seed, config.test.batch_size, steering, require, tally)
    if launched().rank:
        deque(graphs, maxlen=0)  # This process still has its share to draw.
        return Result({}, "")
    first = list(islice(graphs, MAX_DRAWN if args.draw else 0))
    written = write_and_count(args.output, chain(first, graphs))
    if args.draw:
        from graphscribe.utils.drawing.sheets import Style, draw_sheet

        title = "Samples" if args.count <= MAX_DRAWN else f"The first {MAX_DRAWN} samples"
        draw_sheet(args.draw, {title: first}, Style.from_config(config.test))
    data = {"graphs": written.graphs, "output": str(args.output), "notes": written.notes}
    lines = [f"wrote {written.graphs} graphs to {args.output}"]
    if require:
        lines.append(f"rejected {tally.rejected} that failed the test {require}")
    if tally.forced:
        lines.append(
            f"{tally.forced} were made to reach {args.nodes} nodes, since too few free draws did"
        )
    return Result(data | {"seed": seed, **vars(tally)}, "\n".join(lines))


def score(args: Namespace) -> Result:
    from graphscribe.config.loader import split_overrides
    from graphscribe.runner import trained
    from graphscribe.utils.formats.reader import read_graphs

    words = [*args.overrides, *_as_overrides(args)]
    located = trained.locate(args.model, args.config, words)
    model = trained.load_generator(located)
    # The file is read as the training data was, as far as the model has a use for that.
    uses = dict(zip(_TRAIT_KEYS, model.traits, strict=True))
    settings = {
        key: value
        for key, value in located.config.dataset.items()
        if uses.get(key) or value in (NO_LABEL, False) or f"dataset.{key}" in split_overrides(words)
    }
    graphs = read_graphs(args.file, ReadOptions.of(settings))
    order = "stored" if args.order == "given" else located.config.dataset.node_order
    draws = args.orders or model.orders_to_score
    scores = [trained.log_likelihood(model, graph, order, draws) for graph in graphs]
    sizes = [model.size_log_likelihood(graph) for graph in graphs]
    if impossible := scores.count(-math.inf):
        log.warning(
            "%d of %d graphs score -inf (null in JSON): they are over model.max_num_nodes, "
            "have an edge that reaches past model.context_window, or a label that the model lacks",
            *(impossible, len(graphs)),
        )
    lines = ["graph\tnodes\tlog_likelihood\tsize_log_likelihood"]
    for i, graph in enumerate(graphs):
        lines.append(f"{i + 1}\t{graph.num_nodes}\t{scores[i]:.4f}\t{sizes[i]:.4f}")
    data = {"log_likelihood": scores, "size_log_likelihood": sizes, "order": order}
    return Result(data, "\n".join(lines))


def evaluate(args: Namespace) -> Result:
    from graphscribe.utils.formats.reader import read_graphs
    from graphscribe.utils.metrics import report
    from graphscribe.utils.metrics.descriptors import Described
    from graphscribe.utils.reports.files import SUFFIXES as REPORTS
    from graphscribe.utils.reports.files import write_report

    for path in args.output:
        check_output(path, REPORTS, "-o")
    read = partial(read_graphs, options=ReadOptions.of(vars(args)))
    samples = [Described(str(path), read(path)) for path in args.samples]
    reference = Described(str(args.reference), read(args.reference))
    known = Described("training graphs", read(args.train)) if args.train else None
    options = report.Options(args.distances, not args.bare, args.count, args.seed)
    scores = report.compare(samples, [reference], known, args.valid, options)
    for path in args.output:
        write_report(path, scores, reference, samples)
        log.info("wrote %s", path)
    return Result(scores, report.as_table(scores))


def dataset(args: Namespace) -> Result:
    from graphscribe.config.loader import load_config, make_config
    from graphscribe.dataset.splits import load_split
    from graphscribe.utils.formats.writer import suffix_for, write_and_count

    parts = ("train", "val", "test")
    for path in (path for part in parts for path in args.output.glob(f"{part}.*")):
        raise InputError(f"{path}: would be overwritten; choose another folder")
    words = args.overrides
    config = load_config(args.config, words) if args.config else make_config({}, words)
    split, counts = load_split(config.dataset), dict.fromkeys(parts, 0)
    suffix = SUFFIXES[args.to][0] if args.to else suffix_for(split.train[0].traits)
    for part, graphs in zip(parts, split, strict=True):
        if graphs:
            counts[part] = write_and_count(args.output / f"{part}{suffix}", graphs).graphs
    listed = ", ".join(f"{count} {part}" for part, count in counts.items())
    return Result(counts | {"output": str(args.output)}, f"wrote {listed} graphs to {args.output}")


def bench(args: Namespace) -> Result:
    from graphscribe.config.loader import load_config

    _require_one_process("bench")
    config = load_config(args.config, args.overrides)
    config.run_dir, config.train.auto_resume, config.train.is_resume = None, False, False

    from graphscribe.runner import bench
    from graphscribe.runner.registry import RUNNERS

    report = bench.bench(RUNNERS[config.runner](config), args.steps, args.warmup)
    return Result(report, bench.as_table(report))


def sweep(args: Namespace) -> Result:
    _require_one_process("sweep")

    from graphscribe.runner import sweep

    report = sweep.sweep(args.config, args.overrides, args.vary, args.seeds)
    return Result(report, sweep.as_table(report))


def _require_one_process(command: str) -> None:
    if launched().size > 1:
        raise InputError(f"{command} runs in one process: start it without torchrun")


def check_output(path: Path, suffixes: tuple[str, ...], flag: str) -> None:
    """Before the work, not after it."""
    if path.is_dir() or path.suffix.lower() not in suffixes:
        raise InputError(f"{flag} {path}: expected a file name ending in {' or '.join(suffixes)}")
