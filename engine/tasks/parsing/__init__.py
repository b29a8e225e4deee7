"""Reading numbers, names, plans and records, for any task."""
