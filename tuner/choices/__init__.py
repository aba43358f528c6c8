"""Searching the choices that change a program's generated code. docs/choices.md describes it."""

from tuner.choices.choosing import choose_code
from tuner.choices.result import ChoiceRow, CodeChoices

__all__ = ["ChoiceRow", "CodeChoices", "choose_code"]
