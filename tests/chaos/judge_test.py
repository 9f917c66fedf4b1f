"""Shows that the judge can fail each promise, and that it excuses only what no program could avoid."""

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
        self.judge.expect(promises.serves(WEB, lapse=promises.LEASE_LAPSE if leased else None))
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
            ("slow replies", True, Cause.SLOW, "run", None, False),
            ("no descriptors", True, Cause.NO_DESCRIPTORS, "run", None, False),
            ("a role that cannot be withdrawn", True, Cause.STALE_ROLE, "run", None, True),
            ("a blocked log", True, Cause.LOG, "run", None, False),
            ("its file has not loaded", True, Cause.NOT_LOADED, "run", ["web"], True),
            ("another file has not loaded", True, Cause.NOT_LOADED, "run", ["db"], False),
        ]
        for name, leased, cause, party, services, excused in rows:
            with self.subTest(name):
                self.setUp()
                self.serve(leased)
                with self.judge.excusing(cause, party, services):
                    self.wait(bounds.LEASE)
                    self.judge.observe(CRITICAL)
                    self.wait(1)
                self.assertEqual(self.broken(), [] if excused else [Promise.DROP])

    def test_a_short_outage_does_not_excuse_the_end_of_a_ttl(self) -> None:
        lease, script = promises.LEASE_LAPSE, promises.SCRIPT_LAPSE
        rows = [
            ("a short cut", lease, [1], 1, False),
            ("a long cut", lease, [3], 1, True),
            ("short cuts that add up", lease, [1, 1, 1], 1, True),
            ("a cut that a script check outlasts", script, [20], 1, False),
            ("a cut that it does not outlast", script, [30], 1, True),
            ("the wait after such a cut", script, [30], bounds.SLACK + 1, False),
        ]
        for name, lapse, cuts, pause, excused in rows:
            with self.subTest(name):
                self.setUp()
                self.judge.expect(promises.serves(WEB, lapse=lapse))
                self.judge.observe(UP)
                for seconds in cuts:
                    with self.judge.excusing(Cause.CUT, "run"):
                        self.wait(seconds)
                    self.wait(pause)
                self.judge.observe(CRITICAL)
                self.wait(1)
                self.assertEqual(self.broken(), [] if excused else [Promise.DROP])

    def test_a_client_may_get_a_wrong_answer_only_for_a_bounded_time(self) -> None:
        for wrong in None, "db":
            with self.subTest(wrong):
                self.setUp()
                answers = ["web"]
                self.judge.expect(promises.answers_clients(WEB, lambda: answers))
                self.wait(60)
                answers.append(wrong)
                self.wait(1)
                self.assert_broken_after(bounds.REMOVAL, Promise.DEAD)

    def test_a_client_must_be_given_a_passing_service_unless_its_node_has_failed(self) -> None:
        self.judge.observe(UP)
        self.judge.expect(promises.is_given_to_clients(WEB, lambda: []))
        with self.judge.excusing(Cause.NODE_FAILED):
            self.wait(60)
        self.assert_broken_after(0, Promise.DROP)

    def test_a_container_that_has_ended_must_lose_its_traffic_while_the_process_is_down(self) -> None:
        with self.judge.excusing(Cause.DOWN, "run"):
            self.judge.expect(promises.is_kept_from_clients(WEB, lambda: [None]))
            self.assert_broken_after(bounds.CONTAINER_CHECK_INTERVAL, Promise.DEAD)

    def test_a_restart_may_not_end_maintenance_mode_even_for_a_moment(self) -> None:
        self.judge.observe(CRITICAL)
        with self.judge.excusing(Cause.DOWN, "run"), self.judge.expecting(promises.stays_in_maintenance(WEB)):
            self.judge.observe(UP)
            self.judge.observe(CRITICAL)
            self.wait(1)
        self.assertEqual(self.broken(), [Promise.DEAD])

    def test_an_unanswered_registration_does_not_excuse_a_lapse(self) -> None:
        self.judge.expect(promises.serves(WEB, lapse=promises.LEASE_LAPSE))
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
            self.wait(bounds.LEASE)
            self.judge.observe(CRITICAL)
            self.wait(100)
        self.assert_broken_after(bounds.WRITE, Promise.DROP)

    def test_a_stall_that_is_noticed_afterwards_excuses_a_gap(self) -> None:
        self.serve(leased=True)
        self.now = 70
        self.judge.observe(CRITICAL)
        self.judge.decide(until=60)
        self.judge.disturbances.add(Disturbance(Cause.STALL, began=60, ended=70))
        self.wait(1)
        self.assertEqual(self.broken(), [])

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
        self.judge.expect(promises.applied_one_of("apply", [{"a"}, {"b"}], not_given=set()))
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
