"""A causal transformer over adjacency rows."""
