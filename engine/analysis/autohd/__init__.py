"""AutoHD's heuristics: their family tree and their quality."""
