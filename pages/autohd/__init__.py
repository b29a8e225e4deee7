"""The Heuristics page: an evolution's family tree, and one heuristic's code, tests and editor."""
