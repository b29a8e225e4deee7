"""The Beliefs page: one episode in the player, and the statistics of many."""
