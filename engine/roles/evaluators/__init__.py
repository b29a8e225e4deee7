"""Evaluators: what gives a node its value."""
