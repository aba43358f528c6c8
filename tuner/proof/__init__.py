"""The proof: a program's graphs, compiled and timed in plain compile, under max-autotune and with the table."""

from tuner.proof.proving import prove
from tuner.proof_results import Proof

__all__ = ["Proof", "prove"]
