"""Columns for a terminal. Unlike rich's tables, these are never cut to its width, and stay quick when long."""

import re
from collections.abc import Sequence

_NUMBER = re.compile(r"(-?\d[\d,.]*[%x]?|-)?")


def text_table(header: Sequence[str] | None, rows: Sequence[Sequence[str]]) -> str:
    """Columns of numbers are set to the right."""
    lines = [header, *rows] if header else list(rows)
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    numeric = [all(_NUMBER.fullmatch(row[place]) for row in rows) for place in range(len(widths))]
    styles = [f"{'>' if right else '<'}{width}" for right, width in zip(numeric, widths, strict=True)]
    return "\n".join("  ".join(map(format, line, styles)).rstrip() for line in lines)
