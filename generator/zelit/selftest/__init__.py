"""Planting each fault under the cases, to show that their checks can fail."""
