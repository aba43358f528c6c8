"""What a reader must know about a run's gains and about where its sets apply."""

from collections import Counter
from collections.abc import Iterator

from autotune_configs.offers import MAX_AUTOTUNE, PLAIN
from tuner.families import OPS, family_of
from tuner.formats.numbers import counted
from tuner.selection import Outcome
from tuner.selection.coverage import NEAR
from tuner.selection.gains import ASSUMED_NOISE
from tuner.selection.held_out import FEWEST_SIZES_TO_GENERALISE, HARMFUL_SLOWDOWN


def caveats_of(outcome: Outcome) -> list[str]:
    """A note that names no op is said once for a whole run."""
    notes = list(_left_out(outcome))
    if outcome.selection.sets and outcome.run.evidence == "measured":
        notes += [*_scoring(outcome), _reach(outcome)]
    return notes


def _left_out(outcome: Outcome) -> Iterator[str]:
    run, shapes = outcome.run, outcome.comparison.shapes

    def some(count: int) -> str:
        return counted(count, f"{run.op} shape")

    why_not_offered = family_of(run.op).autotuning.why_not_offered
    stock = {shape.problem: shape.stock for shape in run.shapes}
    reasons: Counter[str] = Counter()
    for shape in shapes:
        if shape.lacks_baseline:
            reasons["a fault of the machine cost the time of one of Inductor's own choices; no set covers it"] += 1
        elif MAX_AUTOTUNE not in shape.gains:
            reasons[why_not_offered(shape.problem, run.gpu, stock[shape.problem]) or "one side has no time"] += 1
    for reason, count in reasons.items():
        yield f"The gain under max-autotune leaves out {some(count)}: {reason}."

    lacking_default = sum(PLAIN not in shape.gains and not shape.lacks_baseline for shape in shapes)
    if lacking_default and outcome.comparison.compared(PLAIN):
        yield f"The gain in plain compile leaves out {some(lacking_default)}: its default has no time there, and stays."
    for reason, count in Counter(outcome.selection.left_alone.values()).items():
        yield f"Inductor's list stays for {some(count)}, where {reason}."
    if run.gpu.is_amd and OPS[run.op].has_library and outcome.comparison.gain("knobs") is None:
        yield (
            "Inductor's own configs have no times with the three AMD knobs reaching the compiler, "
            "so the knobs' share of a gain is not known."
        )


def _scoring(outcome: Outcome) -> Iterator[str]:
    gains = [gain for shape in outcome.comparison.shapes for gain in shape.gains.values() if gain.ours != gain.stock]
    if any(gain.is_fresh for gain in gains):
        yield "Gains are scored on fresh times, taken after the sets were chosen."
    if all(gain.is_fresh for gain in gains):
        return
    yield (
        "Where there are no fresh times, a winner's luck among its equals is taken out of its time, "
        "and a difference within the noise is no gain."
    )
    if not any(shape.noise_us for shape in outcome.comparison.shapes):
        yield f"These times come without their noise, so {ASSUMED_NOISE:.0%} is assumed."


def _reach(outcome: Outcome) -> str:
    unseen = outcome.selection.against_stock
    near = "cover only shapes near the tuned ones"
    if unseen is None or unseen.sizes < FEWEST_SIZES_TO_GENERALISE:
        return (
            f"The sets {near}: of the same kind, and within {NEAR - 1:.0%} or the same size hints. "
            f"It takes {FEWEST_SIZES_TO_GENERALISE} distinct sizes to vouch for the shapes between them."
        )
    covered = "also cover the shapes between the tuned ones" if unseen.generalises else near
    return (
        f"The {outcome.run.op} sets {covered}. Held-out shapes ran at {unseen.speed:.3f}x of their speed without the "
        f"table. Triton against Triton that is {unseen.triton_speed:.3f}x, with {unseen.harmed:.1%} of them over "
        f"{HARMFUL_SLOWDOWN - 1:.0%} slower."
    )
