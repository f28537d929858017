"""`python -m graphscribe`."""

from graphscribe.runner.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
