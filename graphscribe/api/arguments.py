"""Checks of plain arguments, with the messages that config keys get."""

import json
import os
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from graphscribe.config.errors import InputError
from graphscribe.config.field import Field
from graphscribe.config.loader import flatten
from graphscribe.config.schema import DATASET, MAX_SEED, check_validity
from graphscribe.utils.formats.options import ReadOptions

PathLike = str | os.PathLike[str]

COUNT = Field(int, 1, "", least=1)
OPTIONAL_COUNT = Field(int, None, "", least=1)
FLAG = Field(bool, False, "")
SEED = Field(int, 0, "", least=0, most=MAX_SEED)


def plain(value: Any) -> Any:
    """As YAML would have given it."""
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, list | tuple | range):
        return list(map(plain, value))
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def checked(name: str, value: Any, field: Field) -> Any:
    try:
        return field.check(plain(value))
    except ValueError as error:
        raise InputError(f"{name} {error}") from None


def as_path(name: str, value: object, suffixes: Collection[str] = ()) -> Path:
    if not isinstance(value, str | os.PathLike):
        raise InputError(f"{name} must be a path, not {type(value).__name__}")
    path = Path(os.path.expanduser(value))  # noqa: PTH111 (Path's raises for an unknown user)
    if suffixes and (path.is_dir() or path.suffix.lower() not in suffixes):
        raise InputError(f"{path}: expected a file name ending in {' or '.join(suffixes)}")
    return path


def as_test(name: str, test: str | Callable | None) -> str | Callable | None:
    if test is None or callable(test):
        return test
    return checked(name, test, Field(str, "", "", form=check_validity))


def read_options(*values: object) -> ReadOptions:
    given = zip(ReadOptions._fields, values, strict=True)
    return ReadOptions._make(checked(name, value, DATASET[name]) for name, value in given)


def by_key(settings: Mapping[str, Any] | None) -> dict[str, Any]:
    """From dotted keys, or nested dicts."""
    if not isinstance(settings, Mapping | None):
        raise InputError('settings must be a dict, as in {"train.lr": 0.001}')
    return flatten(settings or {}, "settings")


def as_overrides(settings: Mapping[str, Any]) -> list[str]:
    def text(value: Any) -> str:
        return value if isinstance(value, str) else json.dumps(value, default=repr)

    return [f"{key}={text(plain(value))}" for key, value in settings.items()]
