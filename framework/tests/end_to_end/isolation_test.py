"""Crashes, hangs and signals cost the one case and nothing else."""

import os
import signal
import subprocess
import time
from pathlib import Path

from harness import REAL, ProgramTest, wait_until


def is_running(pid):
    try:
        return ") Z " not in Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return False


class Mishaps(ProgramTest):
    def test_each_is_charged_to_its_own_case(self):
        self.call("fatal", "--timeout", "1", "--output", "out", status=1)
        cases = self.cases()
        expected = {
            "segfault": ("Crash", "driver: the worker died with signal 11"),
            "survivor": ("Pass", ""),
            "abort": ("Crash", "signal 6 (Aborted), with validation and without"),
            "exit": ("Crash", "exit status 0"),
            "hang": ("Timeout", "no result within 1 s"),
            "wait": ("Timeout", "vkWaitForFences returned"),
            "lost": ("Crash", "DEVICE_LOST"),
            "memory": ("Fail", "OUT_OF_DEVICE_MEMORY"),
            "under_validation": ("Crash", "not on a second try without validation"),
            "slow_layer": ("Timeout", "rare or the layer's"),
            "last": ("Pass", ""),
        }
        self.assertEqual(self.statuses(), {f"fatal.{name}": status for name, (status, _) in expected.items()})
        for name, (_, reason) in expected.items():
            self.assertIn(reason, cases[f"fatal.{name}"]["reason"])
        self.assertIn("assertion failed in the driver", cases["fatal.abort"]["findings"][0]["message"])
        self.assertEqual(cases["fatal.segfault"]["requires"], ["multiview"])
        self.assertRegex(cases["fatal.abort"]["signature"], r"^crash: signal 6 \(Aborted\) at vksubpass::die_loudly < ")
        self.assertIn("at vksubpass::call_null", cases["fatal.segfault"]["signature"])
        self.assertRegex(cases["fatal.hang"]["findings"][0]["message"], r"(?s)backtrace .*vksubpass::hang")

    def test_a_hang_of_the_very_first_worker_is_timed_out(self):
        self.call("fatal.hang", "--timeout", "0.5", "--validation", "off", "--output", "out", status=1)
        self.assertEqual(self.statuses(), {"fatal.hang": "Timeout"})

    def test_many_in_a_row_end_the_run(self):
        text = self.call("doomed", "--validation", "off", "--output", "out", status=1).stdout
        self.assertIn("ended early: 10 cases in a row", text)
        self.assertEqual(list(self.statuses().values()), ["Crash"] * 10 + ["Missing"] * 20)

    def test_expected_crashes_do_not_end_the_run(self):
        baseline = self.write("known", "doomed.case_0,Crash\ndoomed.case_1,Crash\n")
        self.call(
            "doomed.case_[01]", "good.plain", "--validation", "off", "--give-up-after", "1", "--baseline", baseline
        )

    def test_losing_the_subject_keeps_the_results_so_far(self):
        self.refused("good.plain", "late.un*", "--output", "out", saying="the device went away")
        self.assertEqual(list(self.statuses().values()), ["Pass", "Missing", "Missing"])

    def test_a_crash_on_the_way_out_is_told(self):
        self.assertIn("CRASH teardown.driver", self.call("late.exit", "--output", "out", status=1).stdout)
        self.assertEqual(self.statuses(), {"late.exit": "Pass", "teardown.driver": "Crash"})
        self.call("late.exit", "--baseline", self.write("known", self.read("out/failures.csv")))
        self.assertIn("'teardown.driver'", self.call("--deqp-case=late.exit", status=1).stdout)
        self.assertIn("teardown.driver", self.call("--gtest_filter=late.exit", status=1).stdout)


class Devices(ProgramTest):
    """Real cases on several devices."""

    program = REAL
    cases_run = ("self_dependency", "view_offset.*_to_*", "--shard", "1/20", "--validation", "off", "--jobs", "1")

    def not_passing(self, plan, *options):
        self.call(*self.cases_run, *options, "--output", "out", status=1, **self.mishap_layer(MISHAPS=plan))
        return [case for case in self.results()["cases"] if case["status"] not in ("Pass", "Skip", "Warn")]

    def test_an_abort_in_destroying_one_is_no_cases_fault(self):
        for options in [(), ("--isolate", "--shard", "1/200")]:
            (charged,) = self.not_passing("abort:vkDestroyDevice:*", *options)
            self.assertEqual((charged["name"], charged["status"]), ("teardown.driver", "Crash"))
            self.assertIn("signal 6", charged["signature"])

    def test_a_hang_in_destroying_one_is_no_cases_fault(self):
        (charged,) = self.not_passing("hang:vkDestroyDevice:1", "--timeout", "5")
        self.assertEqual((charged["name"], charged["status"]), ("teardown.driver", "Timeout"))

    def test_a_crash_in_making_one_costs_one_case(self):
        (charged,) = self.not_passing("crash:vkCreateDevice:3")
        self.assertNotEqual(charged["name"], "teardown.driver")
        self.assertIn("in vkCreateDevice", charged["reason"])

    def test_each_is_made_once_or_else_for_each_case(self):
        def made(*options):
            variables = self.mishap_layer(MISHAPS="crash:vkCreateDevice:0")
            self.call(*self.cases_run, *options, "--output", "out", **variables)
            ran = [case for case in self.results()["cases"] if case["status"] != "Skip"]
            return (Path(variables["MISHAP_COUNTS"]) / "vkCreateDevice").stat().st_size, ran

        count, ran = made()
        self.assertLessEqual(count, len({tuple(case["requires"]) for case in ran}))
        count, ran = made("--isolate", "--shard", "1/200")
        self.assertGreaterEqual(count, len(ran))

    def test_many_submissions_are_no_hang(self):
        name = "subpasses.color_write_to_color_write_rp2"
        options = ["--validation", "off", "--output", "out"]
        self.call(name, "--repeat", "1000", *options)
        repeat = int(1000 * 6 / self.cases()[name]["seconds"])
        self.call(name, "--repeat", str(min(repeat, 1_000_000)), "--timeout", "2", *options)

    def test_fuzz_keeps_to_its_duration_on_a_driver_that_hangs(self):
        variables = self.mishap_layer(MISHAPS="hang:vkQueueSubmit:*")
        self.call("fuzz", "--duration", "1", "--timeout", "2", "--jobs", "1", status=1, **variables)
        self.assertEqual((Path(variables["MISHAP_COUNTS"]) / "vkQueueSubmit").stat().st_size, 1)


class Turns(ProgramTest):
    """Two workers on what they take for a GPU."""

    program = REAL
    cases_run = ("subpasses.*_buffer_*_to_*_buffer_*", "--without", "meshShader", "--shard", "1/10")

    def run_with(self, plan, *options, status=1):
        self.variables = self.mishap_layer(MISHAP_DRIVER_ID="3", MISHAPS=plan)
        options += ("--validation", "off", "--repeat", "1", "--output", "out")
        self.call(*self.cases_run, *options, status=status, **self.variables)
        return [case for case in self.results()["cases"] if case["status"] not in ("Pass", "Skip")]

    def callers(self, command):
        return (Path(self.variables["MISHAP_COUNTS"]) / f"{command}.callers").read_text().split()

    def test_two_make_devices_and_never_have_work_at_once(self):
        self.assertEqual(self.run_with("slow:vkWaitForFences:* slow:vkCreateDevice:*", status=0), [])
        self.assertEqual(len(set(self.callers("vkCreateDevice"))), 2)
        # A slow call is noted as it begins and as it ends.
        waits = self.callers("vkWaitForFences")
        self.assertEqual(waits[0::2], waits[1::2])
        self.assertEqual(len(set(waits)), 2)

    def test_a_reset_of_the_gpu_costs_one_case(self):
        (charged,) = self.run_with("reset:vkQueueSubmit:15")
        self.assertIn("DEVICE_LOST", charged["reason"])

    def test_nothing_is_submitted_once_the_run_has_given_up(self):
        self.run_with("lose:vkQueueSubmit:15", "--give-up-after", "1")
        self.assertEqual(len(self.callers("vkQueueSubmit")), 15)

    def test_one_workers_crash_does_not_hide_the_others(self):
        charged = self.run_with("crash:vkCreateDevice:4 crash:vkQueueSubmit:20 slow:vkWaitForFences:*")
        self.assertEqual([case["status"] for case in charged], ["Crash", "Crash"])

    def test_a_crash_in_making_a_device_ahead_costs_one_case(self):
        (charged,) = self.run_with("crash:vkCreateDevice:5")
        self.assertIn("in vkCreateDevice", charged["reason"])


class Signals(ProgramTest):
    def interrupt(self, number, *cases):
        """Sends the signal once a few results are in, and sees the workers go."""
        command = [self.program, *cases, "--jobs", "2", "--output", "out"]
        with subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL) as run:
            self.wait_for_a_pass()
            threads = Path(f"/proc/{run.pid}/task").iterdir()
            workers = [pid for thread in threads for pid in (thread / "children").read_text().split()]
            self.assertTrue(workers)
            run.send_signal(number)
        wait_until(lambda: not any(map(is_running, workers)))
        return run.returncode

    def test_interrupt_leaves_whole_files(self):
        for number in [signal.SIGINT, signal.SIGTERM]:
            self.setUp()
            self.assertEqual(self.interrupt(number, "slow"), 1)
            self.assertEqual(set(self.statuses().values()), {"Pass", "Missing"})
            self.assertEqual(len(self.read("out/results.csv").splitlines()), 600)
            self.assertTrue(self.read("out/junit.xml").endswith("</testsuites>\n"))

    def test_a_hangup_of_the_whole_group_crashes_no_case(self):
        run = self.start("slow", "--jobs", "2", "--output", "out")
        self.wait_for_a_pass()
        # The workers hear of it first, as they may on a busy machine.
        os.kill(run.pid, signal.SIGSTOP)
        os.killpg(run.pid, signal.SIGHUP)
        threads = Path(f"/proc/{run.pid}/task").iterdir()
        workers = [pid for thread in threads for pid in (thread / "children").read_text().split()]
        time.sleep(0.3)
        self.assertTrue(all(map(is_running, workers)))
        os.kill(run.pid, signal.SIGCONT)
        self.assertEqual(run.wait(), 1)
        self.assertEqual(set(self.statuses().values()), {"Pass", "Missing"})

    def test_a_pause_is_no_timeout(self):
        run = self.start("slow.case_1?", "--jobs", "1", "--timeout", "1", "--output", "out")
        self.wait_for_a_pass()
        os.killpg(run.pid, signal.SIGSTOP)
        time.sleep(2)
        os.kill(run.pid, signal.SIGCONT)
        time.sleep(0.2)
        os.killpg(run.pid, signal.SIGCONT)
        self.assertEqual(run.wait(), 0)

    def test_kill_leaves_the_finished_results_and_no_stale_ones(self):
        (self.folder / "out").mkdir()
        self.write("out/results.json", "from an earlier run")
        self.interrupt(signal.SIGKILL, "fatal.survivor", "fatal.hang")
        self.assertFalse((self.folder / "out/results.json").exists())
        self.assertEqual(self.read("out/earlier/1/results.json"), "from an earlier run")
        with open(self.folder / "out/journal.jsonl", "a") as journal:
            journal.write('{"name": "cut sho')
        self.call("merge", "out", "--output", "out", status=1)
        self.assertEqual(self.statuses(), {"fatal.survivor": "Pass", "fatal.hang": "Missing"})
