"""Measures how often checks, rollouts and a judge name the right step. See docs/blame.md."""
