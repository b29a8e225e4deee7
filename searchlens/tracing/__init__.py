"""Records a search that runs in the user's own program."""

from searchlens.tracing.tracer import Trace, trace

__all__ = ["Trace", "trace"]
