"""Beliefs about where a thing is: their arithmetic, and how words become numbers."""
