"""GRAN's plan, which it shares with the other models that write rows."""

from graphscribe.model.plan import MAX_OFFSET, UNBOUNDED, Plan

__all__ = ["MAX_OFFSET", "UNBOUNDED", "Plan"]
