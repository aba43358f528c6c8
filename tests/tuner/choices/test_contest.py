"""The decisions, on a made-up program whose sites each have one kernel."""

from tuner.choices.contest import Settled, Verdict, settle
from tuner.choices.program import Program, Work, changes_between
from tuner.families.choices import Answer, Site


def splits(count):
    return Answer(choices=(("splits", count),))


class MadeUpBench:
    """`times_us` is by site and splits; 1 is Inductor's own. Sites in `sharing` also have one place in common."""

    out_of_time = False

    def __init__(self, times_us, sharing=(), broken=(), clashing=()):
        self.times_us, self.sharing, self.broken, self.clashing = times_us, sharing, broken, clashing
        self.lowerings = 0

    def program(self, answers):
        program = Program()
        for key in self.times_us:
            work = Work("kernel", f"{key} {dict(answers.get(key, splits(1)).choices)['splits']}")
            program.counts[work] = 10
            program.sites[key], program.site_places[key] = Site("reduction", key, key), {key}
            program.places[work] = {key, "shared"} if key in self.sharing else {key}
        if self.clashing and all(answers.get(key) == answer for key, answer in self.clashing):
            program.counts[Work("kernel", "copy")] = 10
        return program

    def lower(self, rounds):
        self.lowerings += len(rounds)
        return ["wrong numbers" if set(each.items()) & set(self.broken) else self.program(each) for each in rounds]

    def judge(self, before, changes):
        return [Verdict(self.total_us(change.gone), self.total_us(change.come), 5.0) for _, change in changes]

    def total_us(self, counts):
        total_us = 0
        for work, count in counts.items():
            key, _, value = work.key.partition(" ")
            total_us += count * (self.times_us[key][int(value)] if value else 1000)
        return total_us

    def settled(self):
        settled = Settled(self.program({}))
        settle(settled, {key: [splits(n) for n in times if n > 1] for key, times in self.times_us.items()}, self)
        return settled


def test_each_site_gets_its_own_best_answer_from_shared_lowerings():
    bench = MadeUpBench({"a": {1: 100, 2: 80, 4: 90}, "b": {1: 100, 2: 95, 4: 70}, "c": {1: 100, 2: 120, 4: 130}})
    settled = bench.settled()
    assert settled.answers == {"a": splits(2), "b": splits(4)}
    assert Work("kernel", "b 4") in settled.program.counts
    assert bench.lowerings == 3  # two rounds, and the winners together


def test_a_gain_within_the_noise_or_under_two_percent_is_not_kept():
    assert MadeUpBench({"noisy": {1: 5, 2: 4.6}, "slight": {1: 100, 2: 98.5}}).settled().answers == {}


def test_wrong_numbers_are_blamed_on_their_site_alone():
    times_us = {key: {1: 100, 2: 50} for key in "abcd"}
    settled = MadeUpBench(times_us, broken=[("c", splits(2))]).settled()
    assert sorted(settled.answers) == ["a", "b", "d"]
    failed = [(trial.answers, trial.verdict.error) for trial in settled.trials if trial.verdict.error]
    assert failed == [({"c": splits(2)}, "wrong numbers")]


def test_a_loser_does_not_hide_the_winner_that_it_shares_a_kernel_with():
    settled = MadeUpBench({"a": {1: 100, 2: 60}, "b": {1: 100, 2: 200}}, sharing="ab").settled()
    assert settled.answers == {"a": splits(2)}


def test_winners_that_spoil_each_other_give_way_to_the_largest_saving():
    times_us = {"a": {1: 100, 2: 60, 4: 100}, "b": {1: 100, 2: 100, 4: 50}}
    settled = MadeUpBench(times_us, clashing=[("a", splits(2)), ("b", splits(4))]).settled()
    assert settled.answers == {"b": splits(4)}


def test_nothing_is_lowered_when_the_time_is_up():
    bench = MadeUpBench({"a": {1: 100, 2: 50}})
    bench.out_of_time = True
    assert (bench.settled().answers, bench.lowerings) == ({}, 0)


def test_an_answer_that_changes_no_kernel_is_no_change():
    program = MadeUpBench({"a": {1: 100}}).program({})
    assert changes_between(program, program, ["a"]) == []
