"""`make bench-checker`: how many faulty engines the checker fails, and how many honest ones.

A mutant is an example engine with one change to its syntax tree: another operator, another
constant, or a statement dropped. Mutants are taken in random order, and kept if the oracle sees
them break a rule. The oracle shares no code with the checker. It plays fixed games on each mutant,
with a virtual clock and sockets in memory, and judges only the bytes. It leaves out mutants that
never send a piece, that look the same on the wire, or that read the quiz in another honest way.

`tetris check engine` then runs on each kept mutant, over TCP at a period of 0.1 s. A mutant is
caught by exit 1 with a failed case, or by exit 2, for an engine that cannot be checked. Last, it
runs on the unchanged engines, with a busy loop on each core.

Each engine's source and reports are left in .bench/checker/NAME/.
"""

import argparse
import sys
from collections import Counter
from itertools import cycle, islice
from statistics import mean

from benchmarks.checker.checks import CAUGHT, FOLDER, Outcome, busy_cores, checks, exit_with
from benchmarks.checker.mutants import ENGINES, Mutant, mutants
from benchmarks.checker.sample import Kept, keep, shuffled

TARGET = 0.95
SURVIVORS = FOLDER / "survivors.txt"


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="bench-checker", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    add = parser.add_argument
    add("names", nargs="*", metavar="MUTANT", help="check only these")
    add("--survivors", action="store_true", help="check only those that have yet to be caught")
    add("--seed", type=int, default=1, help="of the sample (default: 1)")
    add("--count", type=int, default=120, help="mutants to keep (default: 120)")
    add("--honest", type=int, metavar="N", help="honest runs (default: 100, or 0 in a rerun)")
    # A check mostly waits, but with many more than this, two cores cannot keep up with gravity.
    add("--jobs", type=int, default=8, help="checks at once (default: 8)")
    add("--list", action="store_true", help="list the kept mutants, and run no check")
    arguments = parser.parse_args()
    arguments.rerun = arguments.survivors or bool(arguments.names)
    if arguments.honest is None:
        arguments.honest = 0 if arguments.rerun else 100
    if arguments.jobs < 1 or min(arguments.count, arguments.honest) < 0:
        parser.error("give --jobs from 1, and --count and --honest from 0")
    return arguments


def last_survivors() -> list[str]:
    return SURVIVORS.read_text().split() if SURVIVORS.exists() else []


def choose(arguments: argparse.Namespace) -> Kept:
    made = {mutant.name: mutant for engine in ENGINES for mutant in mutants(engine)}
    if not arguments.rerun:
        return keep(shuffled(made.values(), arguments.seed), arguments.count)
    names = dict.fromkeys(arguments.names + (last_survivors() if arguments.survivors else []))
    if not names:
        print("There are no survivors to check.")
    if unknown := names.keys() - made.keys():
        sys.exit(f"There is no mutant {min(unknown)}. --list shows names.")
    return keep([made[name] for name in names], len(names))


def describe(mutant: Mutant, rule: str) -> str:
    place = f"examples/{ENGINES[mutant.engine].name}:{mutant.line}:{mutant.column}"
    return f"{mutant.name}\n    {place}: {mutant.change}\n    {rule}"


def run_checks(sources: dict[str, str], jobs: int) -> dict[str, Outcome]:
    outcomes, times = {}, []
    with checks(sources, jobs) as results:
        for name, outcome, seconds in results:
            outcomes[name] = outcome
            times.append(seconds)
            print(f"  {len(times)}/{len(sources)} {name}: {outcome}", file=sys.stderr)
    print(f"A check took {mean(times):.0f} s on average, and {max(times):.0f} s at most.")
    return outcomes


def target(holds: bool, text: str) -> bool:
    print(f"{'holds' if holds else 'MISSED':<8}{text}", flush=True)
    return holds


def check_mutants(kept: Kept, jobs: int, rerun: bool) -> bool:
    outcomes = run_checks({mutant.name: mutant.source for mutant in kept}, jobs)
    survivors = [mutant for mutant in kept if outcomes[mutant.name] not in CAUGHT]
    for mutant in survivors:
        print(f"Survived ({outcomes[mutant.name]}): {describe(mutant, kept[mutant])}")
    untried = [name for name in last_survivors() if rerun and name not in outcomes]
    SURVIVORS.write_text("\n".join([*untried, *(mutant.name for mutant in survivors)]))
    for engine in ENGINES:
        own = [outcomes[mutant.name] for mutant in kept if mutant.engine == engine]
        counts = ", ".join(f"{own.count(outcome)} {outcome}" for outcome in Outcome)
        print(f"{engine}, {len(own)} mutants: {counts}")
    caught = len(kept) - len(survivors)
    text = f"{caught} of {len(kept)} caught ({caught / len(kept):.1%}); target: {TARGET:.0%}"
    return target(caught / len(kept) >= TARGET, text)


def check_honest(runs: int, jobs: int) -> bool:
    engines = enumerate(islice(cycle(ENGINES), runs), 1)
    sources = {f"honest.{engine}.{run}": ENGINES[engine].read_text() for run, engine in engines}
    with busy_cores():
        outcomes = run_checks(sources, jobs)
    failed = [name for name in sources if outcomes[name] != Outcome.PASSED]
    for name in failed:
        print(f"Did not pass ({outcomes[name]}): {FOLDER / name / 'report.txt'}")
    text = f"{len(failed)} of {runs} honest runs failed on busy cores; target: none"
    return target(not failed, text)


def main() -> bool:
    arguments = parse()
    kept = choose(arguments)
    # What follows the rule, in brackets, is how the engine ended.
    for rule, count in Counter(rule.partition(" (")[0] for rule in kept.values()).most_common():
        print(f"{count:>5}  {rule}")
    if arguments.list:
        for mutant, rule in kept.items():
            print(describe(mutant, rule))
        return True
    catches = not kept or check_mutants(kept, arguments.jobs, arguments.rerun)
    passes = not arguments.honest or check_honest(arguments.honest, arguments.jobs)
    return catches and passes


if __name__ == "__main__":
    exit_with(main)
