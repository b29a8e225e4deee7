"""Creates runs, takes them forward, and stores their steps."""
