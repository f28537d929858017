"""GRAN: graph recurrent attention networks (Liao et al., NeurIPS 2019)."""
