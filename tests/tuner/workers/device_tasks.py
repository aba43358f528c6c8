"""Worker tasks that run the code for a GPU against a made-up one."""

import contextlib
import math
from types import SimpleNamespace
from unittest import mock

import torch

from roofline.model import Binary
from tuner.inductor import setup
from tuner.inductor.clock import DeviceClock
from tuner.results import Timing
from tuner.workers.answers import Measured
from tuner.workers.tasks import descent, measuring


class Timeline:
    """A GPU's time, which only launches and events advance."""

    def __init__(self, event_us):
        self.now_us, self.event_us = 0.0, event_us

    def run(self, time_us):
        self.now_us += time_us

    def event(self, enable_timing):
        event = SimpleNamespace()

        def record():
            self.run(self.event_us)
            event.at_us = self.now_us

        event.record, event.elapsed_time = record, lambda end: (end.at_us - event.at_us) / 1e3
        return event


@contextlib.contextmanager
def _on_a_gpu(timeline):
    with (
        mock.patch.multiple(torch.cuda, Event=timeline.event, synchronize=mock.DEFAULT, _sleep=mock.DEFAULT),
        mock.patch.object(setup, "on_gpu", return_value=True),
        mock.patch.object(measuring, "clock", return_value=DeviceClock(setup.role.gpu, torch.device("meta"))),
        mock.patch.object(measuring, "_reference_if_due", return_value=None),
    ):
        yield


def measure_times(problem, true_us, event_us):
    """Measure configs and the library that take `true_us`: in a final round, and each as a trial."""
    timeline = Timeline(event_us)

    def launch_of(problem, config=None):
        return lambda: timeline.run(true_us[config])

    with _on_a_gpu(timeline), mock.patch.multiple(measuring, checked_launch=launch_of, _library=launch_of):
        final = measuring.measure(problem, list(true_us), None).timings
        trials = [measuring.measure(problem, [config], None).timings[config] for config in true_us]
    return [timing.time_us for timing in final.values()], [timing.time_us for timing in trials]


def measure_when(step, words, problem):
    """Time the library when one step raises an error with these words; without words, torch's own for memory."""
    error = RuntimeError(words) if words else torch.OutOfMemoryError("Tried to allocate 2 GiB")
    operands = mock.Mock(return_value=SimpleNamespace(library=mock.Mock()))
    with _on_a_gpu(Timeline(1)), mock.patch.object(measuring, "_operands_for", operands):
        failing = {"operands": operands, "library": operands.return_value.library, "clock": measuring.clock}[step]
        failing.side_effect = error
        return measuring.measure(problem, [None], None).timings[None]


def descend_towards(problem, start, best, spills=None, errors=None):
    """Descend where time grows with the distance from `best`. Returns the end, and the configs timed."""
    timed = []

    def measure(problem, configs, best_us):
        (config,) = configs
        timed.append(config)
        if error := (errors or {}).get(config):
            if isinstance(error, Exception):
                raise error
            return Measured({config: Timing(error=error)})
        steps = sum(abs(math.log2(config.knobs().get(name, 0.5) / value)) for name, value in best.knobs().items())
        return Measured({config: Timing(10 + steps)})

    def binary_of(problem, config):
        return Binary(0, 64, (spills or {}).get(config, 0))

    with (
        mock.patch.object(setup, "on_gpu", return_value=True),
        mock.patch.multiple(descent, measure=measure, binary_of=binary_of),
    ):
        try:
            return descent.descend(problem, start), timed
        except Exception as error:  # returned, since raising it would cost the shared worker
            return str(error), timed
