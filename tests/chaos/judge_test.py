"""Shows that the judge can fail each promise, and that it excuses only what the docs excuse."""

import unittest

from . import bounds, promises
from .disturbances import Cause, Disturbance, Subject
from .judge import Entry, Judge, Promise

WEB = Subject("run", "web")
UP, CRITICAL = {"web": Entry(owner="run")}, {"web": Entry(owner="run", passing=False)}


class JudgeTest(unittest.TestCase):
    def setUp(self) -> None:
        self.now = 0.0
        self.judge = Judge(lambda: self.now)

    def wait(self, seconds: int) -> None:
        for _ in range(seconds):
            self.now += 1
            self.judge.decide(until=self.now)

    def broken(self) -> list[Promise]:
        return [violation.promise for violation in self.judge.violations]

    def assert_broken_after(self, seconds: int, promise: Promise) -> None:
        self.wait(seconds + bounds.SLACK)
        self.assertEqual(self.broken(), [])
        self.wait(1)
        self.assertEqual(self.broken(), [promise])

    def serve(self, leased: bool) -> None:
        self.judge.expect(promises.serves(WEB, checked=False, needs_heartbeats=leased))
        self.judge.observe(UP)
        self.wait(60)

    def test_a_gap_of_no_length_is_a_drop(self) -> None:
        self.serve(leased=False)
        self.judge.observe({})
        self.judge.observe(UP)
        self.wait(1)
        self.assertEqual(self.broken(), [Promise.DROP])

    def test_a_service_that_never_appears_is_a_drop(self) -> None:
        self.judge.expect(promises.has_tag(WEB, "v1"))
        self.assert_broken_after(bounds.WRITE, Promise.DROP)

    def test_what_excuses_a_gap(self) -> None:
        rows = [
            ("a wipe", False, Cause.WIPE, None, None, True),
            ("a cut, with a lease", True, Cause.CUT, "run", None, True),
            ("a cut, without a lease", False, Cause.CUT, "run", None, False),
            ("a cut of another party", True, Cause.CUT, "exec", None, False),
            ("failing writes", True, Cause.WRITES, "run", None, False),
            ("a blocked log", True, Cause.LOG, "run", None, False),
            ("its file has not loaded", True, Cause.NOT_LOADED, "run", ["web"], True),
            ("another file has not loaded", True, Cause.NOT_LOADED, "run", ["db"], False),
        ]
        for name, leased, cause, party, services, excused in rows:
            with self.subTest(name):
                self.setUp()
                self.serve(leased)
                with self.judge.excusing(cause, party, services):
                    self.judge.observe(CRITICAL)
                    self.wait(1)
                self.assertEqual(self.broken(), [] if excused else [Promise.DROP])

    def test_a_script_check_may_lapse_until_the_process_has_tried_the_agent_again(self) -> None:
        longest = bounds.RETRY_WITHOUT_LEASE + bounds.SLACK
        for cause, seconds, excused in (Cause.CUT, longest - 1, True), (Cause.CUT, longest + 1, False), (Cause.PAUSED, longest - 1, False):
            with self.subTest(cause=cause, seconds=seconds):
                self.setUp()
                self.judge.expect(promises.serves(WEB, checked=True, needs_heartbeats=True, retry_wait=bounds.RETRY_WITHOUT_LEASE))
                self.judge.observe(UP)
                with self.judge.excusing(cause, "run"):
                    self.wait(25)
                self.wait(seconds)
                self.judge.observe(CRITICAL)
                self.wait(1)
                self.assertEqual(self.broken(), [] if excused else [Promise.DROP])

    def test_an_unanswered_registration_does_not_excuse_a_lapse(self) -> None:
        self.judge.expect(promises.serves(WEB, checked=False, needs_heartbeats=True))
        with self.judge.excusing(Cause.WRITES, "run"):
            self.judge.observe(UP)
            self.wait(bounds.LEASE)
            self.judge.observe(CRITICAL)
            self.wait(1)
        self.assertEqual(self.broken(), [Promise.DROP])

    def test_a_role_that_outlives_its_probe_is_a_failure_even_while_its_process_is_paused(self) -> None:
        self.judge.observe({WEB.service: Entry(tags=("primary",))})
        with self.judge.excusing(Cause.PAUSED, "run"):
            for expectation in promises.loses_role(WEB, "primary"):
                self.judge.expect(expectation)
            self.assert_broken_after(bounds.WORST_WITHDRAWAL, Promise.DEAD)

    def test_an_excuse_runs_out(self) -> None:
        self.serve(leased=True)
        with self.judge.excusing(Cause.PAUSED, "run"):
            self.judge.observe(CRITICAL)
            self.wait(100)
        self.assert_broken_after(bounds.WRITE + bounds.CHECK_INTERVAL, Promise.DROP)

    def test_a_stall_that_is_noticed_afterwards_excuses_a_gap(self) -> None:
        self.serve(leased=True)
        self.now = 70
        self.judge.observe(CRITICAL)
        self.judge.decide(until=60)
        self.judge.disturbances.add(Disturbance(Cause.STALL, began=60, ended=70))
        self.wait(1)
        self.assertEqual(self.broken(), [])

    def test_slow_replies_excuse_a_lapse_only_with_a_warning(self) -> None:
        self.serve(leased=True)
        warning = promises.reports("run", "a lapse", lambda: False, bounds.REPORT_AGENT)
        with self.judge.excusing(Cause.SLOW, "run") as slow:
            slow.on_drop = lambda: self.judge.expect(warning)
            self.judge.observe(CRITICAL)
            self.wait(1)
            self.assert_broken_after(bounds.REPORT_AGENT, Promise.SILENCE)

    def test_a_service_that_is_not_removed_is_left_dead(self) -> None:
        self.judge.observe(CRITICAL)
        self.judge.expect(promises.is_removed(WEB))
        self.assert_broken_after(bounds.REMOVAL, Promise.DEAD)

    def test_a_removed_service_may_not_come_back(self) -> None:
        self.judge.expect(promises.is_removed(WEB))
        self.wait(60)
        self.judge.observe(UP)
        self.wait(1)
        self.assertEqual(self.broken(), [Promise.DEAD])

    def test_a_lease_must_lapse_while_its_process_is_down(self) -> None:
        self.judge.observe(UP)
        with self.judge.excusing(Cause.DOWN, "run"), self.judge.expecting(promises.lease_lapses(WEB)):
            self.assert_broken_after(bounds.LEASE, Promise.DEAD)

    def test_outages_that_follow_each_other_allow_a_longer_wait(self) -> None:
        self.judge.observe(UP)
        self.judge.expect(promises.is_removed(WEB))
        for gap in (2, 0):
            with self.judge.excusing(Cause.CUT, "run"):
                self.wait(4)
            self.wait(gap)
        self.assert_broken_after(int(bounds.retry_wait(10)) + bounds.REMOVAL, Promise.DEAD)

    def test_a_drain_that_was_cut_off_is_not_judged(self) -> None:
        self.judge.observe(UP)
        self.judge.expect(promises.is_drained(WEB))
        with self.judge.excusing(Cause.CUT, "run"):
            self.wait(1)
        self.wait(200)
        self.assertEqual(self.broken(), [])

    def test_two_applies_may_not_leave_a_mixture(self) -> None:
        self.judge.observe({"a": Entry(owner="apply"), "b": Entry(owner="apply")})
        self.judge.expect(promises.applied_one_of("apply", [{"a"}, {"b"}]))
        self.assert_broken_after(0, Promise.DEAD)

    def test_nothing_excuses_touching_a_foreign_service(self) -> None:
        theirs = Entry(tags=("theirs",))
        self.judge.observe({"web": theirs})
        self.judge.expect(promises.is_untouched(Subject("foreign", "web"), theirs))
        with self.judge.excusing(Cause.STALL), self.judge.excusing(Cause.WIPE):
            self.judge.observe(UP)
            self.wait(1)
        self.assertEqual(self.broken(), [Promise.FOREIGN])

    def test_a_report_is_due_once_the_log_is_read_again(self) -> None:
        self.judge.expect(promises.reports("run", "a bad file", lambda: False, bounds.REPORT_INPUT))
        with self.judge.excusing(Cause.LOG, "run"):
            self.wait(100)
        self.assert_broken_after(bounds.REPORT_INPUT, Promise.SILENCE)

    def test_a_report_in_time_keeps_the_promise(self) -> None:
        self.judge.expect(promises.reports("run", "a bad file", lambda: self.now == 3, bounds.REPORT_INPUT))
        self.wait(100)
        self.assertEqual((self.broken(), self.judge.met[Promise.SILENCE]), ([], 1))
