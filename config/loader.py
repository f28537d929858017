"""From YAML and `KEY=VALUE` overrides to a validated EasyDict, and back."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml
from easydict import EasyDict

from graphscribe.config import rules, schema
from graphscribe.config.errors import InputError, did_you_mean
from graphscribe.config.field import Field
from graphscribe.config.plugins import import_plugin
from graphscribe.config.text import read_text

log = logging.getLogger(__name__)

RECIPES = Path(__file__).resolve().parent
MAX_BYTES = 1 << 20
SECTIONS = ("dataset", "model", "train", "test")


def find_config(name: str | Path) -> Path:
    """A path as given, or else a shipped recipe: `gran_grid`, `paper/gran_DD.yaml`."""
    if Path(name).is_file():
        return Path(name)
    shipped = {
        path.relative_to(RECIPES).with_suffix("").as_posix(): path
        for path in sorted(RECIPES.rglob("*.yaml"))
    }
    short = Path(name).as_posix().removeprefix("config/").removesuffix(".yaml")
    if short in shipped:
        return shipped[short]
    raise InputError(f"{name}: no such config file or recipe{did_you_mean(short, shipped)}")


def load_config(name: str | Path, overrides: Sequence[str] = (), quiet: bool = False) -> EasyDict:
    path = find_config(name)
    tree = _parse(read_text(path, MAX_BYTES), str(path))
    if not isinstance(tree, dict):
        raise InputError(f"{path}: expected `key: value` lines, as in config/gran_grid.yaml")
    return make_config(tree, overrides, str(path), quiet)


def make_config(
    tree: Mapping[str, Any],
    overrides: Sequence[str] = (),
    source: str = "config",
    quiet: bool = False,
) -> EasyDict:
    """Validate nested settings and fill in the defaults. `source` is for messages.

    Unless `quiet`, the log names any keys that have no effect. This runs the files in `plugins`.
    """
    given = {key: (value, source) for key, value in flatten(tree, source).items()}
    given |= {key: (text, "command line") for key, text in split_overrides(overrides).items()}

    def value_of(key: str, field: Field) -> Any:
        if key not in given:
            return field.check(field.default)
        value, where = given[key]
        if where != source:
            # A folder called 2024 or "a: b" is still text.
            is_list = field.many and value.startswith("[")
            is_text = field.kind is str and value not in ("", "null") and not is_list
            value = value if is_text else _parse(value, f"{where}, {key}")
        elif field.kind is str and type(value) is int:
            value = str(value)
        try:
            return field.check(value)
        except ValueError as error:
            raise InputError(f"{where}: {key} {error}") from None

    named = value_of("plugins", schema.TOP["plugins"])  # First, because they add keys and values
    plugins = [str(import_plugin(name, Path(source).parent)) for name in named]
    set_keys = [key for key, (value, _) in given.items() if value not in (None, "", "null")]
    fields = schema.fields(value_of("model.name", schema.MODEL_NAME), set_keys)
    for key, (_, where) in given.items():
        if key not in fields:
            raise InputError(f"{where}: unknown key {key}{_suggest(key, fields)}")
    config = EasyDict({section: {} for section in SECTIONS})
    for key, field in fields.items():
        section, _, name = key.rpartition(".")
        value = value_of(key, field)
        if not field.unused:
            (config[section] if section else config)[name] = value
    config.plugins = plugins
    rules.fill_in(config)
    for conflict in rules.conflicts(config):
        raise InputError(f"{source}: {conflict}")

    idle = set(rules.idle_keys(config))
    flat = flatten(config)
    unused = [k for k in given if fields[k].unused or (k in idle and flat[k] != fields[k].default)]
    if unused and not quiet:
        log.info("%s: these keys have no effect: %s", source, ", ".join(unused))
    return config


def split_overrides(overrides: Sequence[str]) -> dict[str, str]:
    pairs = {}
    for override in overrides:
        key, equals, text = override.partition("=")
        if not equals or not key:
            raise InputError(f"command line: expected KEY=VALUE, found {override!r}")
        pairs[key.strip()] = text
    return pairs


def flatten(tree: Mapping[str, Any], source: str = "config") -> dict[str, Any]:
    """Values by dotted key."""
    flat: dict[str, Any] = {}
    for key, value in tree.items():
        if isinstance(value, Mapping):
            flat |= {f"{key}.{name}": item for name, item in value.items()}
        elif key not in SECTIONS:
            flat[str(key)] = value
        elif value is not None:
            raise InputError(f"{source}: {key} must be a section of indented `key: value` lines")
    return flat


def to_plain(config: EasyDict) -> dict[str, Any]:
    """Plain dicts, which YAML and `torch.load(weights_only=True)` accept."""
    return {
        key: dict(config[key]) if key in SECTIONS else config[key]
        for key in sorted(config, key=SECTIONS.__contains__)
    }


def to_yaml(config: EasyDict) -> str:
    return yaml.safe_dump(to_plain(config), sort_keys=False, allow_unicode=True)


def _suggest(key: str, fields: Mapping[str, Field]) -> str:
    section, _, name = key.rpartition(".")
    initials = "".join(word[:1] for word in name.split("_"))  # learning_rate is lr
    for known in fields:
        if known.rpartition(".")[2] == name or known == f"{section}.{initials}":
            return f" (did you mean {known}?)"
    return did_you_mean(key, fields)


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key, of which PyYAML would silently keep the last."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    problem = f"the key {key.value} is given twice"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


def _easydict(loader: _Loader, node: yaml.MappingNode) -> Any:
    """The original dumps its run's config.yaml with this tag. Read it as data; run nothing."""
    return loader.construct_mapping(node, deep=True).get("dictitems", {})


_Loader.add_constructor("tag:yaml.org,2002:python/object/new:easydict.EasyDict", _easydict)


def _parse(text: str, source: str) -> Any:
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{source}{line}: not valid YAML: {error.problem}") from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise InputError(f"{source}: not valid YAML: {str(error).splitlines()[0]}") from None
