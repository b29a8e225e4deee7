"""The Debugger page: a diagnosis, breakpoints, costs, two runs compared, and causes."""
