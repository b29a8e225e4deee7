"""The debugger's work on stored runs: diagnosis, repair, breakpoints, re-asking, comparing."""
