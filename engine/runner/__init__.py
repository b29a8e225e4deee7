"""Takes a spec forward, one step at a time."""
