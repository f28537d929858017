"""Scores of sample quality."""
