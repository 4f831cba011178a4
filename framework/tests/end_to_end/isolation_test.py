"""Crashes, hangs and signals cost the one case and nothing else."""

import signal
import subprocess
import time
from pathlib import Path

from harness import ProgramTest


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(pid):
    try:
        return ") Z " not in Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return False


class Mishaps(ProgramTest):
    def test_each_is_charged_to_its_own_case(self):
        self.call("fatal", "--timeout", "0.5", "--output", "out", status=1)
        cases = self.cases()
        expected = {
            "segfault": ("Crash", "driver: the worker died with signal 11"),
            "survivor": ("Pass", ""),
            "abort": ("Crash", "signal 6 (Aborted), with validation and without"),
            "exit": ("Crash", "exit status 0"),
            "hang": ("Timeout", "no result within 0.5 s"),
            "wait": ("Timeout", "vkWaitForFences returned"),
            "lost": ("Crash", "DEVICE_LOST"),
            "memory": ("Fail", "OUT_OF_DEVICE_MEMORY"),
            "under_validation": ("Warn", "only under validation"),
            "slow_layer": ("Warn", "layer: the worker gave no result"),
            "last": ("Pass", ""),
        }
        self.assertEqual(self.statuses(), {f"fatal.{name}": status for name, (status, _) in expected.items()})
        for name, (_, reason) in expected.items():
            self.assertIn(reason, cases[f"fatal.{name}"]["reason"])
        self.assertIn("assertion failed in the driver", cases["fatal.abort"]["findings"][0]["message"])
        self.assertEqual(cases["fatal.segfault"]["requires"], ["multiview"])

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
        self.assertIn("after its last case, a worker died with signal 6", self.call("late.exit").stdout)


class Signals(ProgramTest):
    def interrupt(self, number, *cases):
        """Sends the signal once a few results are in, and sees the workers go."""
        command = [self.program, *cases, "--jobs", "2", "--output", "out"]
        with subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL) as run:
            csv = self.folder / "out/results.csv"
            wait_until(lambda: csv.exists() and "Pass" in csv.read_text())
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

    def test_kill_leaves_the_finished_results_and_no_stale_ones(self):
        (self.folder / "out").mkdir()
        self.write("out/results.json", "from an earlier run")
        self.interrupt(signal.SIGKILL, "fatal.survivor", "fatal.hang")
        self.assertFalse((self.folder / "out/results.json").exists())
        with open(self.folder / "out/journal.jsonl", "a") as journal:
            journal.write('{"name": "cut sho')
        self.call("merge", "out", "--output", "out", status=1)
        self.assertEqual(self.statuses(), {"fatal.survivor": "Pass", "fatal.hang": "Missing"})
