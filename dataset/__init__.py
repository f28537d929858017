"""Graph families, data sources, splits, node orders and the DataLoader."""
