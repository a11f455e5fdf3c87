"""Running `tetris check`, and reading its report."""

import json
import shlex
import sys

from tests.support.processes import ROOT, TETRIS, tetris

PERIOD = 0.15


class Results:
    """What a check printed, and what its JSON says."""

    def __init__(self, text, json_text):
        self.text = text
        saved = json.loads(json_text)
        self.cases = {case["id"]: case for case in saved["cases"]}
        self.rules = {rule["id"]: rule["status"] for rule in saved["rules"]}

    def having(self, verdict):
        return {name for name, case in self.cases.items() if case["verdict"] == verdict}

    def assert_no_failure(self):
        assert self.having("fail") == set(), self.text

    def assert_judged_all_but(self, *starts):
        """Nothing fails, and only cases whose ids start like this may be skipped."""
        self.assert_no_failure()
        skipped = self.having("skip")
        assert {name for name in skipped if not name.startswith(starts)} == set(), self.text
        assert skipped != self.cases.keys(), self.text


class CommandResults(Results):
    def __init__(self, process, json_path):
        assert process.stderr == ""
        self.status = process.returncode
        super().__init__(process.stdout, json_path.read_text())

    def assert_no_failure(self):
        super().assert_no_failure()
        assert self.status == 0, self.text


def check(folder, *arguments):
    path = folder / "report.json"
    return CommandResults(tetris("check", *arguments, "--json", path, cwd=ROOT, timeout=150), path)


def command(*words):
    return shlex.join(map(str, words))


def ours(*words):
    return command(*TETRIS, *words)


def toy(module, *arguments):
    """-S, as the toys need nothing that is installed, and so start sooner."""
    return [sys.executable, "-S", "-m", f"tests.interop.check.{module}", *map(str, arguments)]


def toy_engine(variants, period=PERIOD):
    return command(*toy("engine.faulty_engines", "{port}", period, *variants.split()))


def toy_client(variants):
    return command(*toy("toy_clients", "{host}", "{port}", *variants.split()))
