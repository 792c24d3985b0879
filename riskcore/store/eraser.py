"""Erases one deleted study when its time is up: `python eraser.py FOLDER LEAVING TIME`.

It is run by its path and imports nothing of Riskcore, so that it costs little memory as it waits.
"""

import shutil
import sys
import time
from pathlib import Path

if __name__ == "__main__":
    folder, leaving, due = Path(sys.argv[1]), Path(sys.argv[2]), float(sys.argv[3])
    while folder.exists() and time.time() < due:
        time.sleep(0.5)
    if folder.exists():
        # Renamed first, so that an Undo at this instant gets the whole study or none of it.
        shutil.rmtree(folder.rename(leaving))
