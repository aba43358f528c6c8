from collections import Counter

import pytest

from tuner.workers.tasks.turns import time_in_turns


class Clock:
    """Each launch is its own time. The GPU slows by `drift` with every sample, and `faults` scales some by number."""

    def __init__(self, drift=0.0, faults=None):
        self.drift, self.faults, self.samples, self.launches = drift, faults or {}, [], Counter()

    def __call__(self, launch, repeats):
        fault = self.faults.get(len(self.samples), 1)
        self.samples.append(launch)
        self.launches[launch] += repeats
        return launch() * (1 + self.drift * len(self.samples)) * fault


def launches(**times_us):
    return {name: lambda time_us=time_us: time_us for name, time_us in times_us.items()}


def test_a_trial_is_given_up_only_after_a_second_look():
    for best_us, samples, launched in ((10, 2, 6), (90, 3, 43), (None, 3, 43)):
        clock = Clock()
        assert time_in_turns(clock, launches(a=100), best_us)["a"].time_us == 100
        assert (len(clock.samples), clock.launches.total()) == (samples, launched)


@pytest.mark.parametrize("fault", [10, 0, -0.5])
@pytest.mark.parametrize("best_us", [5, 22, None])
def test_no_one_sample_decides_a_trial(fault, best_us):
    for number in range(3):
        assert time_in_turns(Clock(faults={number: fault}), launches(a=23), best_us)["a"].time_us == 23


@pytest.mark.parametrize("fault", [10, 2.4, 0.01, 0, -0.5])
def test_no_one_sample_decides_a_final_round_or_its_noise(fault):
    timed = launches(best=22, close=23, loser=90)
    steady = time_in_turns(Clock(), timed, None)
    assert [timing.time_us for timing in steady.values()] == [22, 23, 90]
    assert all(timing.noise_us > 0 for timing in steady.values())
    for number in range(21):
        assert time_in_turns(Clock(faults={number: fault}), timed, None) == steady


def test_a_lone_finalist_gets_every_round_and_a_noise():
    clock = Clock()
    assert time_in_turns(clock, launches(a=100), 10, final=True)["a"].noise_us > 0
    assert len(clock.samples) == 7


@pytest.mark.parametrize("final", [False, True])
def test_a_clock_that_only_reads_zero_is_not_the_configs_fault(final):
    timing = time_in_turns(Clock(), launches(a=0), None, final)["a"]
    assert (timing.time_us, timing.is_passing_failure) == (None, True)


def test_equal_configs_stay_within_their_noise_on_a_gpu_that_slows():
    timings = time_in_turns(Clock(drift=0.01), launches(a=100, b=100, c=100, d=100), None).values()
    times_us = [timing.time_us for timing in timings]
    assert 0 < max(times_us) - min(times_us) < min(timing.noise_us for timing in timings)


def test_every_finalist_gets_every_round_and_a_losers_rounds_are_short():
    clock, timed = Clock(), launches(a=100, b=100, loser=200, slow_loser=9000) | {None: lambda: 200}
    time_in_turns(clock, timed, None)
    assert set(Counter(clock.samples).values()) == {7}
    assert [clock.launches[launch] for launch in timed.values()] == [123, 123, 21, 9, 63]
