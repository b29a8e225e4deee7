"""What the ground truth says about a search. No algorithm imports this."""
