"""Compiled CPU building blocks."""
