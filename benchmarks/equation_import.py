"""How the time and memory of importing an equation grow with its size.

Usage: python -m benchmarks.equation_import
"""

import os
import tempfile
import time
import tracemalloc
from typing import Any

from riskcore import import_study

SIZES = (625, 1250, 2500, 5000)
_ABOUT = {"name": "Wide", "kind": "logistic", "outcome": "outcome", "event": "yes", "intercept": -2}
#: The keys of the term at each position.
SHAPES = {
    "inputs": lambda i: {"column": f"x{i}", "level": "yes" if i % 2 else None},
    "levels of one input": lambda i: {"column": "code", "level": f"C{i}"},
    "cut-points of one input": lambda i: {"column": "x", "above": i},
}


def measured(document: dict[str, Any]) -> str:
    started = time.process_time()
    import_study(document)
    seconds = time.process_time() - started
    tracemalloc.start()  # which slows it, and so takes a run of its own
    import_study(document)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{seconds:.2f} CPU seconds, {peak / 2**20:.0f} MB"


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        os.environ["RISKCORE_HOME"] = home
        import_study(_ABOUT | {"terms": [{"column": "x", "coefficient": 1}]})  # pays for the imports
        for name, keys in SHAPES.items():
            for size in SIZES:
                terms = [keys(i) | {"coefficient": 0.001} for i in range(size)]
                print(f"{size:,} {name}: {measured(_ABOUT | {'terms': terms})}", flush=True)


if __name__ == "__main__":
    main()
