"""What serves the pages: routes, the gate, and shared state."""
