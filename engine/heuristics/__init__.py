"""Heuristics as Python code: ours, reading them from replies, running them, and their records."""
