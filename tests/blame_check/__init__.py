"""Measures how often checks, rollouts and a judge name the right step: docs/measurements.md."""
