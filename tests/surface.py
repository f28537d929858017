"""What users' programs, scripts and configs can rely on, one fact a line.

After adding to it: python -m tests.surface > tests/fixtures/surface.txt
"""

import inspect
from argparse import _SubParsersAction
from contextlib import suppress
from importlib import import_module
from unittest import mock

import graphscribe
from graphscribe.config import schema
from graphscribe.config.loader import RECIPES
from graphscribe.runner import cli

FOR_PLUGINS = {
    "config.field": ["Field"],
    "model.base": ["Model", "Generator"],
    "runner.base": ["Runner"],
    "runner.classifier_runner": ["ClassifierRunner"],
    "runner.gran_runner": ["GranRunner"],
    "runner.hooks": ["Hook"],
    "runner.plugins": ["register_dataset", "register_hook", "register_model", "register_runner"],
    "utils.batching": ["Loss", "Visit"],
    "utils.graph": ["Graph"],
}
BUILT_IN_MODELS = ("GRANMixtureBernoulli", "RowTransformer", "EdgeScan", "GraphClassifier")


def signature(name, function):
    """A line for each argument, so that a new optional one changes no old line."""
    parameters = inspect.signature(function).parameters.values()
    required = [p.name for p in parameters if p.default is p.empty and "VAR" not in p.kind.name]
    yield f"{name}({', '.join(required)})"
    for place, p in enumerate(parameters):
        if p.default is not p.empty:
            where = "by name" if p.kind is p.KEYWORD_ONLY else f"at {place}"
            yield f"{name}: {p.name}={p.default!r} {where}"


def members(name, value):
    if not inspect.isclass(value):
        yield from signature(name, value)
        return
    yield name
    ours = [each for each in value.__mro__ if each.__module__.startswith("graphscribe")]
    for key in sorted({key for each in ours for key in vars(each)}):
        if key[0] != "_" or key in ("__init__", "__new__"):
            member = getattr(value, key)
            is_call = inspect.isfunction(member) or inspect.ismethod(member)
            yield from signature(f"{name}.{key}", member) if is_call else [f"{name}.{key}"]


def python_names():
    for name in getattr(graphscribe, "__all__", []):
        yield from members(f"graphscribe.{name}", getattr(graphscribe, name))
    for module, names in FOR_PLUGINS.items():
        for name in names:
            value = getattr(import_module(f"graphscribe.{module}"), name)
            yield from members(f"{module}.{name}", value)


def flags(parser):
    for action in parser._actions:
        if isinstance(action, _SubParsersAction):
            for command in action.choices.values():
                yield from flags(command)
            continue
        for flag in action.option_strings or [action.dest.upper()]:
            yield f"{parser.prog} {flag}"
        if action.dest != "log_level":
            yield from (f"{parser.prog} {flag} {choice}" for choice in action.choices or ())


def command_lines():
    for entry in cli.main, cli.run_exp:
        with mock.patch.object(cli._Parser, "parse_known_args", autospec=True) as parse:
            parse.side_effect = InterruptedError
            with suppress(InterruptedError):
                entry(["--help"])
        yield from flags(parse.call_args.args[0])


def config_keys():
    for model in BUILT_IN_MODELS:
        for key, field in schema.fields(model).items():
            name = f"{model} {key}" if key.startswith("model.") and key != "model.name" else key
            yield f"config {name}"
            yield from (f"config {name}={choice}" for choice in field.choices)
    for path in sorted(RECIPES.rglob("*.yaml")):
        yield f"recipe {path.relative_to(RECIPES).with_suffix('').as_posix()}"


def surface():
    return list(dict.fromkeys([*python_names(), *command_lines(), *config_keys()]))


if __name__ == "__main__":
    print("\n".join(surface()))
