#!/usr/bin/env python3
"""The same as `inductor-tuner tune`, run from this checkout."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tuner.cli import main

sys.exit(main(["tune", *sys.argv[1:]]))
