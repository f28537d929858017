"""Runner classes by the config's `runner`."""

from graphscribe.runner.base import Runner
from graphscribe.runner.classifier_runner import ClassifierRunner
from graphscribe.runner.gran_runner import GranRunner
from graphscribe.runner.scan_runner import ScanRunner

RUNNERS: dict[str, type[Runner]] = {
    "GranRunner": GranRunner,
    "ScanRunner": ScanRunner,
    "ClassifierRunner": ClassifierRunner,
}
