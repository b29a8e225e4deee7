"""Infers a search tree from how text flows between a program's calls.

It looks only backwards, so what is shown live is what is stored, and a branch begins as its
parent did.
"""

from searchlens.importing.inference.groups import ROLES
from searchlens.importing.inference.tree import Inference

__all__ = ["ROLES", "Inference"]
