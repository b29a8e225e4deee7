"""Still pictures of states and trees."""
