"""AutoHD in stored runs: evolutions, and the heuristics that they wrote."""
