"""Keys, addresses, recipes, and what a shared server allows."""
