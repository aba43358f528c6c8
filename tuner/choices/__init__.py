"""Searching the choices that change the generated code."""
