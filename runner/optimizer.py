"""The optimizer with its schedule: MultiStepLR or a cosine, warm-up, clipping and loss scaling."""

import logging
import math
import warnings
from typing import Any

import torch
from easydict import EasyDict
from torch import nn, optim

from graphscribe.utils.snapshot import Snapshot

log = logging.getLogger(__name__)

LAST_MILESTONE = 0.98  # A `fitted` schedule passes its last milestone by this share of the run.
FIRST_SCALE = 256.0  # Of a float16 loss. Lower than torch's, because a loss here is a sum.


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
        self.milestones = [] if train.lr_schedule == "cosine" else train.lr_decay_epoch
        self.scheduler = optim.lr_scheduler.MultiStepLR(self.torch, self.milestones, train.lr_decay)
        self.cosine = 1.0
        device, half = self.parameters[0].device.type, train.precision == "float16"
        self.scaler = torch.amp.GradScaler(device, FIRST_SCALE, enabled=half)

    @property
    def finding_scale(self) -> bool:
        """Whether an overflow may just mean that the float16 loss scale is too high."""
        return self.scaler.is_enabled() and self.scaler.get_scale() > 1 / FIRST_SCALE

    def rate(self, update: int) -> float:
        """For the update of this number, counted from 1, if it is the next one."""
        warm = min(1.0, update / max(self.train.warmup_steps, 1))
        return float(self.torch.param_groups[0]["lr"] * warm * self.cosine)

    def follow(self, epoch: int, share: float) -> None:
        """Bring the schedule up to a run that has done these epochs and this share of itself."""
        if self.train.lr_schedule == "cosine":
            self.cosine = (1 + math.cos(math.pi * share)) / 2
        elif self.train.lr_schedule == "fitted":
            epoch = max(epoch, int(share * max(self.milestones, default=0) / LAST_MILESTONE))
        if epoch <= self.scheduler.last_epoch:
            return
        for milestone in sorted(set(self.milestones)):
            if self.scheduler.last_epoch < milestone <= epoch:
                self.scheduler.last_epoch = milestone - 1
                # torch warns if no update has come first, as after a resume.
                with warnings.catch_warnings(action="ignore"):
                    self.scheduler.step()
        self.scheduler.last_epoch = epoch

    def step(self, weight: float, update: int, loss_is_finite: bool = True) -> bool:
        """Apply gradients that are sums over `weight`. If they are not finite, say so and don't."""
        gradients = [p.grad for p in self.parameters if p.grad is not None]
        self.scaler.unscale_(self.torch)
        norm = float(nn.utils.get_total_norm(gradients, foreach=True)) / weight
        finite = loss_is_finite and norm < math.inf
        if finite:
            limit = self.train.clip_grad_norm
            torch._foreach_mul_(gradients, (limit / norm if limit and norm > limit else 1) / weight)
            group = self.torch.param_groups[0]
            scheduled, group["lr"] = group["lr"], self.rate(update)
            self.torch.step()
            group["lr"] = scheduled
        self.scaler.update()
        self.torch.zero_grad()
        return finite

    def state_dict(self) -> dict[str, Any]:
        parts: dict[str, Any] = {
            "optimizer": self.torch,
            "scheduler": self.scheduler,
            "scaler": self.scaler,
        }
        return {name: part.state_dict() for name, part in parts.items()}

    def resume(self, snapshot: Snapshot, epoch: int) -> None:
        """Take the moments from the snapshot, and the rate and schedule from the config."""
        saved, ours = snapshot.get("optimizer"), self.torch.state_dict()["param_groups"][0]
        if saved and ("betas" in saved["param_groups"][0]) == ("betas" in ours):
            group = ours | {"params": saved["param_groups"][0]["params"]}
            self.torch.load_state_dict({"state": saved["state"], "param_groups": [group]})
        else:
            log.warning("the snapshot has no %s state; that starts afresh", self.train.optimizer)
        if snapshot.get("scaler"):
            self.scaler.load_state_dict(snapshot["scaler"])
        self.follow(epoch, 0.0)
