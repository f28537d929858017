"""Recipes, the schema with its defaults, and the loader."""
