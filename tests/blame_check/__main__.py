"""python -m tests.blame_check checks | simulated RUNS SEED | savings | real MODEL URL DATABASE"""

import sys
from tempfile import TemporaryDirectory

from tests.blame_check import labelled, simulated

with TemporaryDirectory() as folder:
    match sys.argv[1:]:
        case ["checks"]:
            for name in (labelled.ARITHMETIC, labelled.OBJECTS, labelled.GSM):
                print(name, labelled.by_checks(name, f"{folder}/{name}.db"))
            print("references", labelled.reference_solutions(f"{folder}/references.db"))
        case ["simulated", runs, seed]:
            found = simulated.against_the_truth(int(runs), f"{folder}/runs.db", int(seed))
            print(*found.items(), sep="\n")
        case ["savings"]:
            for before, after in [(0.9, 0), (0.66, 0.15), (0.4, 0), (0.5, 0.5)]:
                print(before, after, simulated.savings(before, after, simulated.USUAL))
        case ["real", model, url, database]:
            print(labelled.by_a_model(model, url, 15, 12, database))
        case _:
            sys.exit(__doc__)
