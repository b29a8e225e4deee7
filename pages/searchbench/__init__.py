"""The SearchBench page: a run's tries, its answer, its own A*, and the scoreboard."""
