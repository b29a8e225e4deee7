"""What steps say. A run stores which sentence and its facts, and is worded when it is read."""

from engine.sentences import align_while_search, autohd, methods, searchbench, steps  # noqa: F401
