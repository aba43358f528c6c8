"""Columns for a terminal. Unlike rich's tables, these are never cut to its width, and stay quick when long."""

import re
from collections.abc import Sequence

_NUMBER = re.compile(r"(-?\d[\d,.]*[%x]?|-)?")


def text_table(header: Sequence[str] | None, rows: Sequence[Sequence[str]]) -> str:
    """Lay out rows in aligned columns. A column of numbers aligns right, and any other left."""
    lines = [header, *rows] if header else list(rows)
    styles = []
    for place, column in enumerate(zip(*lines, strict=True)):
        width = max(map(len, column))
        is_numeric = all(_NUMBER.fullmatch(row[place]) for row in rows)
        styles.append(f">{width}" if is_numeric else f"<{width}")
    return "\n".join("  ".join(map(format, line, styles)).rstrip() for line in lines)
