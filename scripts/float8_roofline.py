#!/usr/bin/env python3
"""The same as `inductor-tuner float8-roofline`, run from this checkout."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tuner.cli import main

sys.exit(main(["float8-roofline", *sys.argv[1:]]))
