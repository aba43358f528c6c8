from collections import Counter

from tuner.workers.tasks.turns import time_in_turns


class Clock:
    """Each launch is its own time. The GPU slows by `drift` with every sample."""

    def __init__(self, drift=0.0):
        self.drift, self.samples = drift, []

    def __call__(self, launch, repeats):
        self.samples.append(launch)
        return launch() * (1 + self.drift * len(self.samples))


def launches(**times_us):
    return {name: lambda time_us=time_us: time_us for name, time_us in times_us.items()}


def test_a_clear_loser_is_given_up_after_one_sample():
    for best_us, samples in ((10, 1), (90, 2), (None, 2)):
        clock = Clock()
        assert time_in_turns(clock, launches(a=100), best_us)["a"].time_us == 100
        assert len(clock.samples) == samples


def test_equal_configs_stay_within_their_noise_on_a_gpu_that_slows():
    timings = time_in_turns(Clock(drift=0.01), launches(a=100, b=100, c=100, d=100), None).values()
    times_us = [timing.time_us for timing in timings]
    assert 0 < max(times_us) - min(times_us) < min(timing.noise_us for timing in timings)


def test_finalists_and_the_library_get_every_round_and_losers_do_not():
    clock, timed = Clock(), launches(a=100, b=120, c=900) | {None: lambda: 900}
    time_in_turns(clock, timed, None)
    counts = Counter(clock.samples)
    assert [counts[launch] for launch in timed.values()] == [8, 8, 1, 8]
