"""Runner classes by the config's `runner`."""

from graphscribe.runner.gran_runner import GranRunner

RUNNERS = {"GranRunner": GranRunner}
