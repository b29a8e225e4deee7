"""SearchBench's programs: those shown as examples, and the running of a model's."""
