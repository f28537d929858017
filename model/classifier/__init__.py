"""A graph classifier with GCN, GraphSAGE or GAT layers."""
