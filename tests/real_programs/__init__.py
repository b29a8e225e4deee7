"""Records, verifies and branches other people's programs, each in an environment of its own.

python -m tests.real_programs FOLDER LOG

It installs them in FOLDER, and needs npm. LOG is Tree of Thoughts' published Game of 24 log.
"""
