import logging

import pytest
import torch

from graphscribe.dataset import splits
from graphscribe.runner import base
from graphscribe.utils import packed, snapshot
from tests.helpers import assert_identical, key


@pytest.mark.parametrize(
    ("model", "setting"), [("gran", "train.num_workers=2"), ("classifier", "train.num_workers=0")]
)
def test_packing_changes_no_weight(build, monkeypatch, caplog, model, setting):
    caplog.set_level(logging.INFO)
    listed = build("listed", model=model)
    listed.train()
    for module in (packed, splits):
        monkeypatch.setattr(module, "MOST_LISTED", 1)
    monkeypatch.setattr(snapshot, "MOST_LISTED_SIZES", 1)
    build("packed", "train.max_steps=3", model=model).train()
    runner = build("packed", "train.auto_resume=true", setting, model=model)
    assert isinstance(runner.data.graphs, packed.PackedGraphs)
    assert_identical(runner.train(), listed.folder)
    assert "too many to check" in caplog.text and "has changed" not in caplog.text
    assert torch.load(runner.folder.last, weights_only=True)["sizes"].dtype == torch.uint8
    assert snapshot.load_snapshot(runner.folder.last)["sizes"] == listed.model.sizes


def test_a_large_dev_set_is_validated_on_the_same_part_in_every_run(build, monkeypatch, caplog):
    monkeypatch.setattr(base, "MOST_CHECKED", 4)
    first, second = (
        build(f"{n}", f"seed={n}", "dataset.split=original", "dataset.dev_ratio=0.7")
        for n in (1, 2)
    )
    dev, chosen = (list(map(key, graphs)) for graphs in (first.split.dev, first.dev_data.graphs))
    assert chosen == list(map(key, second.dev_data.graphs)) != dev[:4]
    assert len(chosen) == 4 and set(chosen) < set(dev)
    scored, known, _ = first.yardsticks
    assert list(map(key, scored.graphs)) == chosen and len(known) == len(first.split.train) > 4
    caplog.set_level(logging.INFO)
    first.introduce()
    assert "validating on 4 of the dev graphs" in caplog.text
    assert "not validated on" not in caplog.text
