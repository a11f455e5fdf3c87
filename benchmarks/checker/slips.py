"""`make bench-slips`: how the checker treats first engines, with a beginner's slip and without.

The engines in beginners/ were written from the quiz alone, in a beginner's style. Each slip is one
small edit to one of them, with the cases that would send its author to the right place. Engines,
slips and those labels are all a language model's, which had not seen the checker.

A slip is caught if the check fails. It is blamed rightly if the check reports one fault, and that
is one of the slip's cases. An honest engine has to pass with every rule judged, as for --strict.

Each engine's source and reports are left in .bench/checker/NAME/.
"""

import argparse
import json
import tomllib
from contextlib import nullcontext
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.checker.checks import CAUGHT, FOLDER, Outcome, busy_cores, checks, exit_with

BEGINNERS = Path(__file__).parent / "beginners"


class Slip(NamedTuple):
    name: str
    engine: str
    about: str
    cases: list[str]
    edits: list[list[str]]

    @property
    def source(self) -> str:
        source = (BEGINNERS / self.engine).read_text()
        for old, new in self.edits:
            assert source.count(old) == 1, f"{self.name} no longer applies to {self.engine}"
            source = source.replace(old, new)
        return source


def slips_in(path: Path) -> list[Slip]:
    return [Slip(**table) for table in tomllib.loads(path.read_text())["slip"]]


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="bench-slips", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    add = parser.add_argument
    add("names", nargs="*", metavar="SLIP", help="check only these")
    add(
        "--slips",
        type=Path,
        default=BEGINNERS / "slips.toml",
        metavar="FILE",
        help="read the slips here",
    )
    add("--no-slips", action="store_true", help="check only the engines as they are")
    add("--honest", type=int, default=1, metavar="N", help="runs of each engine (default: 1)")
    add("--period", type=float, default=0.2, help="of the engines, in seconds (default: 0.2)")
    add("--busy", action="store_true", help="keep every core busy during the honest runs")
    add("--jobs", type=int, default=6, help="checks at once (default: 6)")
    return parser.parse_args()


def report_of(name: str) -> dict[str, Any]:
    return json.loads((FOLDER / name / "report.json").read_text())


def faults_of(name: str) -> list[str]:
    return [case["id"] for case in report_of(name)["cases"] if case["verdict"] == "fail"]


def check_slips(slips: list[Slip], jobs: int, period: float) -> None:
    by_name = {f"slip.{slip.name}": slip for slip in slips}
    caught = blamed_rightly = 0
    with checks({name: slip.source for name, slip in by_name.items()}, jobs, period) as results:
        for name, outcome, seconds in results:
            slip = by_name[name]
            faults = faults_of(name) if outcome == Outcome.FAILED else []
            is_right = len(faults) == 1 and faults[0] in slip.cases
            caught += outcome in CAUGHT
            blamed_rightly += is_right
            found = ", ".join(faults) or outcome
            note = "right" if is_right else f"WANTED {' or '.join(slip.cases)}"
            print(f"{seconds:4.0f} s  {slip.name}: {found}; {note}", flush=True)
    total = len(slips)
    print(f"Caught: {caught} of {total} ({caught / total:.0%}).")
    print(f"Blamed rightly: {blamed_rightly} of {total} ({blamed_rightly / total:.0%}).")


def check_honest(runs: int, jobs: int, period: float) -> bool:
    sources = {
        f"honest.{path.stem}.{run}": path.read_text()
        for run in range(1, runs + 1)
        for path in sorted(BEGINNERS.glob("*.py"))
    }
    failed = unjudged = 0
    with checks(sources, jobs, period) as results:
        for name, outcome, seconds in results:
            note = str(outcome)
            if outcome != Outcome.PASSED:
                failed += 1
                note = f"DID NOT PASS: see {FOLDER / name / 'report.txt'}"
            elif rules := not_judged(name):
                unjudged += 1
                note = f"NOT JUDGED: {', '.join(rules)}"
            print(f"{seconds:4.0f} s  {name}: {note}", flush=True)
    print(f"Of {len(sources)} honest runs, {failed} failed and {unjudged} left a rule unjudged.")
    return not failed and not unjudged


def not_judged(name: str) -> list[str]:
    rules = report_of(name)["rules"]
    return [rule["id"] for rule in rules if rule["applies"] and rule["status"] == "not judged"]


def main() -> bool:
    arguments = parse()
    slips = [] if arguments.no_slips else slips_in(arguments.slips)
    if arguments.names:
        slips = [slip for slip in slips if slip.name in arguments.names]
    if slips:
        check_slips(slips, arguments.jobs, arguments.period)
    if arguments.names or not arguments.honest:
        return True
    with busy_cores() if arguments.busy else nullcontext():
        return check_honest(arguments.honest, arguments.jobs, arguments.period)


if __name__ == "__main__":
    exit_with(main)
