"""The home page's demos. `python -m searchlens.demos` draws their pictures again."""
