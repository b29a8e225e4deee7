"""HTML that is made in Python, and the one-file replay."""
