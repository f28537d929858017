"""The Python API over networkx graphs. `graphscribe` itself exports its names."""
