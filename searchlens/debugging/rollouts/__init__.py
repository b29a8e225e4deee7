"""Finishes a run again from points along it, to find where its chance of success fell."""
