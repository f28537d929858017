"""Runner classes by the config's `runner`."""

from graphscribe.runner.base import Runner
from graphscribe.runner.classifier_runner import ClassifierRunner
from graphscribe.runner.gran_runner import GranRunner

RUNNERS: dict[str, type[Runner]] = {"GranRunner": GranRunner, "ClassifierRunner": ClassifierRunner}
