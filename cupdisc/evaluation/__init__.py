"""Scores against a truth, and their plots."""
