"""Models by `model.name`."""

from graphscribe.model.base import Model
from graphscribe.model.gran.model import GRANMixtureBernoulli

MODELS: dict[str, type[Model]] = {"GRANMixtureBernoulli": GRANMixtureBernoulli}
