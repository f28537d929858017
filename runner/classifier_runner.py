"""The Runner for the graph classifier: it selects by accuracy, and draws a confusion matrix."""

import logging
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from easydict import EasyDict

from graphscribe.config.errors import InputError
from graphscribe.dataset.loader import Epochs, GRANData
from graphscribe.model.classifier.model import GraphClassifier
from graphscribe.runner.base import Runner
from graphscribe.runner.trained import Located, load_model, split_to_test, testing
from graphscribe.utils.batching import add_losses
from graphscribe.utils.data_parallel import to_device
from graphscribe.utils.distributed import World
from graphscribe.utils.drawing.confusion import draw_confusion
from graphscribe.utils.files import to_json, write_text
from graphscribe.utils.graph import Graph
from graphscribe.utils.tables import aligned

log = logging.getLogger(__name__)

Report = dict[str, Any]

COLUMNS = {
    "acc": "accuracy",
    "balanced_acc": "balanced",
    "top1_error": "top-1 error",
    "top5_error": "top-5 error",
    "majority_acc": "majority class",
}


class ClassifierRunner(Runner):
    model: GraphClassifier
    trains = GraphClassifier
    criterion = "top1_error"

    @staticmethod
    def test(located: Located) -> Report:
        """Score the dev and test graphs. The test graphs' scores also stand at the top level."""
        if not World().first:
            return {}
        config, split = located.config, split_to_test(located)
        model = load_model(located, GraphClassifier, "classify graphs")
        classes = Counter(str(graph.label) for graph in split.train)
        commonest = int(np.argmax([classes[name] for name in model.class_names]))
        guess = 1 if model.binary else commonest
        with testing(located, split) as folder:
            parts = {"dev": split.dev, "test": split.test}
            scores = {k: _score(model, config, v, guess) for k, v in parts.items() if v}
            report = {
                "model": str(located.path),
                "task": config.model.task,
                "split": config.dataset.split,
                "folder": str(folder),
                "classes": model.class_names,
                **scores["test"],
                "references": scores,
            }
            write_text(folder / "metrics.json", to_json(report, indent=1) + "\n")
            (folder / "confusion.png").unlink(missing_ok=True)
            if config.test.is_vis:
                title = (
                    f"{config.dataset.name}, test: {report['balanced_acc']:.1%} balanced accuracy"
                )
                counts = np.array(report["confusion"])
                draw_confusion(folder / "confusion.png", counts, model.class_names, title)
            log.info("scores and the confusion matrix of %s are in %s", located.path, folder)
        return report

    @staticmethod
    def headline(report: Report) -> dict[str, float]:
        return {
            f"{part} {name}": scores[name]
            for part, scores in report["references"].items()
            for name in ("acc", "balanced_acc", "majority_acc")
        }

    @staticmethod
    def describe(report: Report) -> str:
        shown = [key for key in COLUMNS if key in report]
        rows = [["", "graphs", *(COLUMNS[key] for key in shown)]]
        for part, scores in report["references"].items():
            rows.append([part, str(scores["num_graphs"]), *(f"{scores[k]:.1%}" for k in shown)])
        return f"{report['model']}\n{aligned(rows)}"


@torch.no_grad()
def _score(model: GraphClassifier, config: EasyDict, graphs: Sequence[Graph], guess: int) -> Report:
    """`guess` is the commonest class in training, which the baseline always answers."""
    known = list(filter(model.accepts, graphs))
    if len(known) < len(graphs):
        raise InputError(
            f"{config.dataset.name}: {len(graphs) - len(known)} graphs have none of the model's "
            f"classes ({', '.join(model.class_names)})"
        )
    data, collate = GRANData(graphs, config.dataset.node_order, config.seed), model.collate(False)
    counts, losses = np.zeros((len(model.classes),) * 2, np.int64), []
    guessed = 0.0
    for keys in Epochs(len(data), config.train.batch_size).batches(epoch=0):
        for batch in collate([data[key] for key in keys]):
            moved = to_device(batch, model.device)
            logits = model.logits(moved)
            losses.append(model.loss(logits, moved))
            np.add.at(counts, (batch.targets.numpy(), logits.argmax(1).cpu().numpy()), 1)
            guessed += float(batch.weights[batch.targets == guess].sum())
    loss, present = add_losses(losses), counts.sum(1) > 0
    return loss.means() | {
        "balanced_acc": float((counts.diagonal()[present] / counts.sum(1)[present]).mean()),
        "majority_acc": guessed / float(loss.weight),
        "num_graphs": len(graphs),
        "confusion": counts.tolist(),
    }
