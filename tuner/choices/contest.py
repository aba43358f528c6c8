"""Settle one stage's sites: try their alternatives in rounds, and keep those that win."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from tuner.choices.program import Answers, Change, Program, changes_between
from tuner.families.choices import Answer, Site

LEAST_GAIN = 0.02  # of the time of the work that goes
_MOST_TRIES_ALONE = 4  # rounds, for sites whose changes could not be told apart


class Verdict(NamedTuple):
    """The times of a change's two sides, each for all its calls."""

    before_us: float = 0.0
    after_us: float = 0.0
    noise_us: float = 0.0
    error: str = ""

    @property
    def saving_us(self) -> float:
        return self.before_us - self.after_us

    @property
    def wins(self) -> bool:
        return not self.error and self.saving_us > max(self.noise_us, LEAST_GAIN * self.before_us)


@dataclass(frozen=True)
class Trial:
    """Other answers at one site, or at several that share a kernel, and how they did."""

    answers: Answers
    verdict: Verdict
    sites: list[Site]
    calls: int

    @classmethod
    def of(cls, answers: Answers, verdict: Verdict, program: Program) -> "Trial":
        calls = max(1, *(program.site_counts[key] for key in answers))
        return cls(answers, verdict, [program.sites[key] for key in answers], calls)


@dataclass
class Settled:
    program: Program
    answers: Answers = field(default_factory=dict)
    winners: list[Trial] = field(default_factory=list)
    trials: list[Trial] = field(default_factory=list)  # the winners too


class Bench(Protocol):
    """What the contest needs of the workers."""

    @property
    def out_of_time(self) -> bool: ...

    def lower(self, rounds: Sequence[Answers]) -> list[Program | str]:
        """The program under each set of answers, with its numbers checked; or why there is none."""

    def judge(self, before: Program, changes: Sequence[tuple[Program, Change]]) -> list[Verdict]:
        """Time each change's two sides in turns."""


def settle(settled: Settled, alternatives: Mapping[str, Sequence[Answer]], bench: Bench) -> None:
    """Move `settled` on to the best answers. Lowering is slow, so round N tries each site's Nth at once."""
    count = max(map(len, alternatives.values()), default=0)
    rounds = [{key: answers[n] for key, answers in alternatives.items() if n < len(answers)} for n in range(count)]
    trials = _try(settled, rounds, bench)
    trials += _try(settled, _rounds_alone(trials), bench)
    settled.trials += trials
    winners = _best_apart(trials)
    # Answers that won apart may spoil each other. The largest saving is then tried alone.
    if winners and not _adopt(settled, winners, bench) and len(winners) > 1:
        _adopt(settled, winners[:1], bench)


def _try(settled: Settled, rounds: list[Answers], bench: Bench) -> list[Trial]:
    """A round that cannot be lowered, or that gives wrong numbers, is halved until the site to blame is found."""
    if not rounds or bench.out_of_time:
        return []
    failed, halves, changes, answers_of_change = [], [], [], []
    for answers, program in zip(rounds, bench.lower([settled.answers | each for each in rounds]), strict=True):
        if isinstance(program, Program):
            for change in changes_between(settled.program, program, answers):
                if change.sites:
                    changes.append((program, change))
                    answers_of_change.append({key: answers[key] for key in sorted(change.sites)})
        elif len(answers) == 1:
            failed.append(Trial.of(answers, Verdict(error=program), settled.program))
        else:
            pairs = list(answers.items())
            halves += [dict(pairs[: len(pairs) // 2]), dict(pairs[len(pairs) // 2 :])]
    judged = zip(answers_of_change, bench.judge(settled.program, changes), strict=True)
    timed = [Trial.of(answers, verdict, settled.program) for answers, verdict in judged]
    return [*timed, *failed, *_try(settled, halves, bench)]


def _rounds_alone(trials: list[Trial]) -> list[Answers]:
    """Where sites were judged together, one may have hidden another's win. Try each alone, as in their best round."""
    rounds: list[Answers] = [{} for _ in range(_MOST_TRIES_ALONE)]
    covered: set[str] = set()
    for trial in _by_saving(trials):
        if len(trial.answers) > 1 and covered.isdisjoint(trial.answers):
            covered.update(trial.answers)
            for answers, (key, answer) in zip(rounds, trial.answers.items(), strict=False):
                if not any(earlier.answers == {key: answer} for earlier in trials):
                    answers[key] = answer
    return [answers for answers in rounds if answers]


def _best_apart(trials: list[Trial]) -> list[Trial]:
    """The largest savings that share no site."""
    winners, taken = [], set[str]()
    for trial in _by_saving(trials):
        if trial.verdict.wins and taken.isdisjoint(trial.answers):
            winners.append(trial)
            taken.update(trial.answers)
    return winners


def _by_saving(trials: list[Trial]) -> list[Trial]:
    """Those that have times. Of equal ones the earlier stays ahead."""
    return sorted((trial for trial in trials if not trial.verdict.error), key=lambda trial: -trial.verdict.saving_us)


def _adopt(settled: Settled, winners: list[Trial], bench: Bench) -> bool:
    """Take the winners' answers if the whole program is faster with them, counting changes that no site explains."""
    answers = {key: answer for trial in winners for key, answer in trial.answers.items()}
    (program,) = bench.lower([settled.answers | answers])
    if not isinstance(program, Program):
        return False
    changes = changes_between(settled.program, program, answers)
    verdicts = bench.judge(settled.program, [(program, change) for change in changes])
    if any(verdict.error for verdict in verdicts):
        return False
    if sum(verdict.saving_us for verdict in verdicts) <= sum(verdict.noise_us for verdict in verdicts):
        return False
    settled.program, settled.answers = program, settled.answers | answers
    settled.winners += winners
    return True
