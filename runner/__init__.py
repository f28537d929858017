"""The training loop, the Runner classes, their hooks and the command line."""
