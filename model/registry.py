"""Models by `model.name`."""

from graphscribe.model.base import Model
from graphscribe.model.classifier.model import GraphClassifier
from graphscribe.model.gran.model import GRANMixtureBernoulli
from graphscribe.model.scan.model import EdgeScan
from graphscribe.model.transformer.model import RowTransformer

MODELS: dict[str, type[Model]] = {
    "GRANMixtureBernoulli": GRANMixtureBernoulli,
    "RowTransformer": RowTransformer,
    "EdgeScan": EdgeScan,
    "GraphClassifier": GraphClassifier,
}
