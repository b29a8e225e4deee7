"""Stored runs as data for the terminal and the player."""
