"""The optimizer with its schedule: MultiStepLR, warm-up and clipping."""

import logging
from collections import Counter
from typing import Any

import torch
from easydict import EasyDict
from torch import nn, optim

from graphscribe.utils.snapshot import Snapshot

log = logging.getLogger(__name__)


class Optimizer:
    def __init__(self, model: nn.Module, train: EasyDict) -> None:
        self.train = train
        self.parameters = list(model.parameters())
        shared = {"lr": train.lr, "weight_decay": train.wd}
        self.torch: optim.Optimizer
        if train.optimizer == "SGD":
            self.torch = optim.SGD(self.parameters, momentum=train.momentum, **shared)
        else:
            kind = {"Adam": optim.Adam, "AdamW": optim.AdamW}[train.optimizer]
            self.torch = kind(self.parameters, betas=(0.9, train.beta2), fused=True, **shared)
        self.scheduler = optim.lr_scheduler.MultiStepLR(
            self.torch, train.lr_decay_epoch, train.lr_decay
        )

    def rate(self, update: int) -> float:
        """For the update of this number, counted from 1, if it falls in the current epoch."""
        warm = min(1.0, update / max(self.train.warmup_steps, 1))
        return float(self.torch.param_groups[0]["lr"] * warm)

    def step(self, weight: float, update: int) -> bool:
        """Apply gradients that are sums over `weight`. If they are not finite, say so and don't."""
        gradients = [p.grad for p in self.parameters if p.grad is not None]
        norm = float(nn.utils.get_total_norm(gradients, foreach=True)) / weight
        finite = norm < float("inf")
        if finite:
            limit = self.train.clip_grad_norm
            torch._foreach_mul_(gradients, (limit / norm if limit and norm > limit else 1) / weight)
            group = self.torch.param_groups[0]
            scheduled, group["lr"] = group["lr"], self.rate(update)
            self.torch.step()
            group["lr"] = scheduled
        self.torch.zero_grad()
        return finite

    def state_dict(self) -> dict[str, Any]:
        return {"optimizer": self.torch.state_dict(), "scheduler": self.scheduler.state_dict()}

    def resume(self, snapshot: Snapshot, epoch: int) -> None:
        """Take the moments from the snapshot, and the rate and schedule from the config."""
        saved, ours = snapshot.get("optimizer"), self.torch.state_dict()["param_groups"][0]
        if saved and ("betas" in saved["param_groups"][0]) == ("betas" in ours):
            group = ours | {"params": saved["param_groups"][0]["params"]}
            self.torch.load_state_dict({"state": saved["state"], "param_groups": [group]})
        else:
            log.warning("the snapshot has no %s state; that starts afresh", self.train.optimizer)
        for milestone, times in sorted(Counter(self.train.lr_decay_epoch).items()):
            if milestone <= epoch:
                self.torch.param_groups[0]["lr"] *= self.train.lr_decay**times
        self.scheduler.last_epoch = epoch
