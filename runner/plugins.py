"""What a plugin calls to add a model, data set, runner or hook. docs/plugins.md has an example."""

from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

import networkx as nx

from graphscribe.config import schema
from graphscribe.config.errors import InputError
from graphscribe.config.field import Field
from graphscribe.dataset.families import FAMILIES
from graphscribe.dataset.random_families import RANDOM_FAMILIES
from graphscribe.model.base import Model
from graphscribe.model.registry import MODELS
from graphscribe.runner.base import Runner
from graphscribe.runner.hooks import HOOKS, Hook
from graphscribe.runner.registry import RUNNERS
from graphscribe.utils.graph import Graph

ModelClass = TypeVar("ModelClass", bound=type[Model])
RunnerClass = TypeVar("RunnerClass", bound=type[Runner])
HookClass = TypeVar("HookClass", bound=type[Hook])
Source = TypeVar("Source", bound=Callable[[], Iterable[Graph | nx.Graph]])


def register_model(**keys: Field) -> Callable[[ModelClass], ModelClass]:
    """For `model.name`. The arguments are the keys of the model's config section."""

    def register(model: ModelClass) -> ModelClass:
        _check(model, Model, MODELS)
        MODELS[model.__name__], schema.MODELS[model.__name__] = model, keys
        return model

    return register


def register_runner(runner: RunnerClass) -> RunnerClass:
    """For `runner`."""
    _check(runner, Runner, RUNNERS)
    RUNNERS[runner.__name__] = runner
    schema.RUNNER_NAMES.append(runner.__name__)
    return runner


def register_hook(hook: HookClass) -> HookClass:
    """For `train.hooks`."""
    _check(hook, Hook, HOOKS)
    HOOKS[hook.__name__] = hook
    return hook


def register_dataset(source: Source) -> Source:
    """For `dataset.name`: a function that gives the same graphs every time."""
    name = source.__name__
    _require_free(name, FAMILIES | RANDOM_FAMILIES)

    def graphs() -> list[Graph]:
        found = [_as_graph(graph, name) for graph in source()]
        if not found or not all(graph.num_nodes for graph in found):
            raise InputError(f"dataset.name: {name} gave no graphs, or one without nodes")
        return found

    FAMILIES[name] = graphs
    return source


def _as_graph(graph: object, source: str) -> Graph:
    if isinstance(graph, Graph):
        return graph
    if isinstance(graph, nx.Graph) and not graph.is_directed():
        return Graph.from_networkx(graph)
    raise InputError(
        f"dataset.name: {source} gave a {type(graph).__name__}, not an undirected graph"
    )


def _check(given: type, base: type, registry: Mapping[str, object]) -> None:
    if not (isinstance(given, type) and issubclass(given, base)):
        raise TypeError(
            f"{getattr(given, '__name__', given)} must be a subclass of {base.__name__}"
        )
    _require_free(given.__name__, registry)


def _require_free(name: str, registry: Mapping[str, object]) -> None:
    if name in registry:
        raise ValueError(f"the name {name} is taken")
