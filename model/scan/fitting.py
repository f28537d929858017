"""The settings that follow from some training graphs, in the run's node order."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from easydict import EasyDict

from graphscribe.model.scan.batch import ScanBatch, ScanCollate, joined
from graphscribe.model.scan.features import Feature, tables
from graphscribe.model.scan.observe import ROLES
from graphscribe.model.scan.state import FAR_HALF, FAR_LINK, FIRST_LINK, LINK, Rules
from graphscribe.utils.graph import Graph

NARROW, WIDEST = 16, 200
# A window reaches this share of the links if it can stay narrow, and the second share otherwise.
REACHED = (0.999, 0.97)
NEWEST_HANDICAP = 1.25  # Oldest first leaves fewer nodes open, so it wins a close call.
STRETCH = 1000  # Nodes of each graph that the window is fitted to.
# Longer graphs get jumps if scans would ask so many times the questions. Where far links are rare,
# jumps would be hardly trained, and one made by mistake does more harm than a scan.
JUMP_SAVING, JUMP_COST = 3, 64
BATCH_QUESTIONS = 5000
COMMON = 0.1  # Times per graph


def rules_of(config: EasyDict, largest: int) -> Rules:
    """The runner fits what the config leaves open. Without one, any rules are correct."""
    model, grouped = config.model, config.dataset.node_order == "groups"
    closing = config.dataset.node_order not in ("groups", "peel")
    return Rules(
        model.window or NARROW,
        closing if model.closing is None else model.closing,
        grouped,
        model.scan_from != "newest",
        largest,
        model.far_links == "jump",
    )


def fit_scan(config: EasyDict, graphs: Sequence[Graph]) -> dict[str, object]:
    """The model's keys that make for the fewest questions, where the config leaves them open."""
    rules, found = rules_of(config, 0)._replace(window=WIDEST, jumps=False), []
    for side in [config.model.scan_from] if config.model.scan_from else ["oldest", "newest"]:
        found_in = [_refusals(rules._replace(oldest_first=side == "oldest"), g) for g in graphs]
        first, later = map(np.concatenate, zip(*found_in, strict=True))
        nearly_all, most = np.quantile(np.append(later, 0), REACHED, method="higher") + 1
        window = config.model.window or int(np.clip(min(nearly_all, max(most, NARROW)), 2, WIDEST))
        nodes = sum(min(graph.num_nodes, STRETCH) for graph in graphs)
        questions = first.sum() + later.sum() + (window + 4) * nodes
        jumping = np.concatenate([first, later]).clip(max=JUMP_COST).sum() + (NARROW + 4) * nodes
        handicap = NEWEST_HANDICAP ** (side == "newest" and rules.closing)
        found.append((questions * handicap, side, window, questions / jumping))
    _, side, window, saving = min(found, key=lambda each: each[0])
    long = max(graph.num_nodes for graph in graphs) > STRETCH
    far_links = config.model.far_links or ("jump" if long and saving > JUMP_SAVING else "scan")
    if far_links == "jump":
        window = config.model.window or min(window, NARROW)
    return {"window": window, "scan_from": side, "closing": rules.closing, "far_links": far_links}


def fit_batch_size(config: EasyDict, graphs: Sequence[Graph]) -> int:
    questions = len(_some_questions(_collate(rules_of(config, 0)), graphs).answers) / len(graphs)
    return max(1, min(round(BATCH_QUESTIONS / questions), len(graphs) // 8))


def common_buckets(collate: ScanCollate, graphs: Sequence[Graph]) -> dict[str, list]:
    """Each feature's least and greatest common row, for each kind of question and the summary.

    Rarer values share those rows. Their own would be hardly trained, and a sample that strayed
    there would stray further. Labels keep their rows, however rare.
    """
    batch, times = _some_questions(collate, graphs), max(1, int(COMMON * len(graphs)))

    def ends(rows: np.ndarray, whole: np.ndarray, table: Sequence[Feature]) -> list:
        rows = np.sort(rows if len(rows) else whole[None, :, 0], 0)
        inward = min(times, (len(rows) + 1) // 2)
        of_labels = np.array([[feature.group == "labels"] for feature in table])
        return np.where(of_labels, whole, np.stack([rows[inward - 1], rows[-inward]], 1)).tolist()

    of_question, of_node = tables(collate.rules)
    return {
        "question": [
            ends(batch.features[batch.kinds == kind], whole, of_question)
            for kind, whole in enumerate(collate.question.limits)
        ],
        "summary": [ends(batch.summaries, collate.summary.limits[0], of_node)],
    }


def _some_questions(collate: ScanCollate, graphs: Sequence[Graph]) -> ScanBatch:
    """As training would see them: of a very long graph, a few of its segments."""
    rng = np.random.default_rng(0)
    times = [min(math.ceil(graph.num_nodes / collate.segment), 4) for graph in graphs]
    return joined(
        [collate.visit(g, rng) for g, n in zip(graphs, times, strict=True) for _ in range(n)]
    )


def _refusals(rules: Rules, graph: Graph) -> tuple[np.ndarray, np.ndarray]:
    """How many questions in a row were refused before each first link, and each later one.

    Scans of a long graph could take quadratic time. So there the walk jumps, only its middle
    counts, and a jump stands for a scan of a quarter of the nodes so far.
    """
    start = max(0, (graph.num_nodes - STRETCH) // 2)
    end = start + STRETCH if start else None
    batch = _collate(rules._replace(jumps=start > 0, patience=0)).replay(graph, start, end)
    far, yes = batch.kinds == FAR_LINK, batch.answers > 0
    jumped = batch.states[far & yes & (start > 0)] // ROLES
    asked = ~far & (batch.kinds != FAR_HALF)
    kinds, yes = batch.kinds[asked], yes[asked]
    breaks = np.flatnonzero(yes | (kinds != FIRST_LINK) & (kinds != LINK))
    runs = np.diff(breaks, prepend=-1) - 1
    scans, had_link = WIDEST + jumped[:, 0] // 4, jumped[:, 2] > 0
    return (
        np.append(runs[kinds[breaks] == FIRST_LINK], scans[~had_link]),
        np.append(runs[kinds[breaks] == LINK], scans[had_link]),
    )


_collate = lru_cache(4)(ScanCollate.of)
