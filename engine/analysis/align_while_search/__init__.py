"""The statistics of Align While Search."""
