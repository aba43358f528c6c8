"""How a report writes modes, averages, and text that came from outside."""

from autotune_configs.offers import MAX_AUTOTUNE, PLAIN

IN_MODE = {PLAIN: "in plain compile", MAX_AUTOTUNE: "under max-autotune"}


def mean_count(mean: float) -> str:
    """An average of counts, with one decimal where that tells something: `4`, `19.4`, `12,553`."""
    if mean >= 100:
        return f"{mean:,.0f}"
    return f"{mean:.1f}".removesuffix(".0")


def printable(value: object) -> str:
    """The value as one line that any file or terminal takes. Control codes and undecodable bytes are spelled out."""
    line = " ".join(str(value).split())
    if line.isprintable():
        return line
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in line)
