"""Layouts and pictures. Nothing here needs a display."""
