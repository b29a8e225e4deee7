"""What SearchBench's programs spend their time on."""
