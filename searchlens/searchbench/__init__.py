"""SearchBench in stored runs: their tries, their profiles, the scoreboard, and fresh sets."""
