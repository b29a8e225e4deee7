"""The Explorer's debugging views: a diagnosis, rollouts, costs, and two runs compared."""
