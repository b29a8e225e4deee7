"""Policies: where moves come from."""
