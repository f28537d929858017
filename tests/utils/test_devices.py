import pytest
import torch

from graphscribe.config.errors import InputError
from graphscribe.config.loader import make_config
from graphscribe.utils.devices import choose_devices


def test_choosing_among_two_gpus(monkeypatch, caplog):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)

    def chosen(most=None, **settings):
        return [str(device) for device in choose_devices(make_config(settings), most)]

    assert chosen(use_gpu=False) == chosen(device="cpu") == ["cpu"]
    assert chosen(device="cuda:1") == ["cuda:1"]
    assert chosen(device="cuda:1", gpus=[0, 1]) == ["cuda:1", "cuda:0"]
    assert chosen(most=1, gpus=[0, 1, 2, 3]) == ["cuda:0"]
    assert not caplog.text
    assert chosen(device="cuda:1", gpus=[0]) == ["cuda:0"]
    assert "not among gpus" in caplog.text
    with pytest.raises(InputError, match="there is no GPU 2"):
        chosen(gpus=[0, 2])
