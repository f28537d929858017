"""Import the Python files that a config's `plugins` key names."""

import hashlib
import importlib.util
import os
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from graphscribe.config.errors import InputError, did_you_mean

_imported: set[Path] = set()


def import_plugin(name: str, beside: Path) -> Path:
    """Run the file once per process. It may lie in the working directory or in `beside`."""
    given = Path(os.path.expanduser(name))  # noqa: PTH111
    path = (given if given.exists() else beside / given).resolve()
    if not path.is_file() or path.suffix != ".py":
        raise InputError(f"{name}: no such Python file")
    if path in _imported:
        return path
    # So that the file can import its neighbours, and spawned loader workers can import the file.
    sys.path.append(str(path.parent))
    module_name = _module_name(path)
    if module_name not in sys.modules:
        _run(path, module_name)
    _imported.add(path)
    return path


def plugin_function(file: str, name: str) -> Callable[..., Any]:
    module = sys.modules[_module_name(import_plugin(file, Path()))]
    if not callable(function := getattr(module, name, None)):
        raise InputError(f"{file}: has no function {name}{did_you_mean(name, vars(module))}")
    return function


def _module_name(path: Path) -> str:
    """The file's own name, unless that stands for another module."""
    importlib.invalidate_caches()
    found = importlib.util.find_spec(path.stem) if path.stem.isidentifier() else None
    if found and found.origin and Path(found.origin).resolve() == path:
        return path.stem
    return f"plugin_{hashlib.sha256(bytes(path)).hexdigest()[:12]}"


def _run(path: Path, module_name: str) -> None:
    spec = importlib.util.spec_from_file_location(module_name, path)
    assert spec and spec.loader  # Always so for a .py file
    module = sys.modules[module_name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except Exception as error:
        del sys.modules[module_name]
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(path)]
        line = f", line {lines[-1]}" if lines else ""
        raise InputError(f"{path}{line}: {type(error).__name__}: {error}") from error
