"""Align While Search in stored runs: edits of beliefs, and studies."""
