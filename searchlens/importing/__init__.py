"""Reads other programs' search logs into stored runs, and writes Posthoc traces."""

from searchlens.importing.formats import import_runs
from searchlens.importing.limits import MAX_BYTES
from searchlens.importing.posthoc_export import export_posthoc
from searchlens.importing.summaries import rates_sentence, summary_fields

__all__ = ["MAX_BYTES", "export_posthoc", "import_runs", "rates_sentence", "summary_fields"]
