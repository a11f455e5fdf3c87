"""Made-up results for a class, in the checker's own JSON."""

import json
from itertools import product

from tetris_suite.interop.check import report
from tetris_suite.interop.check.case import CaseResult, CaseVerdict
from tetris_suite.interop.check.client.rules import RULES as CLIENT_RULES
from tetris_suite.interop.check.engine.rules import RULES as ENGINE_RULES
from tetris_suite.interop.matrix.grades import Grader
from tetris_suite.interop.matrix.results import CheckedProgram, Matrix, Pair
from tetris_suite.interop.matrix.rubric import Rubric, is_extra

OURS = "tetris-suite"


def checked(rules, name, fails="", blocks=0, skips=0, extras=False, detail="It is wrong."):
    """The first fault blocks this share of the other cases, and `skips` more ran out of time."""
    ids = list(dict.fromkeys(case for rule in rules for case in rule.cases))
    failed = fails.split()
    others = [case for case in ids if case not in failed and not is_extra(case)]
    blocked = others[: round(blocks * len(others))]
    late = others[len(blocked) :][: round(skips * len(others))]

    def result(case):
        passed = CaseResult(case, f"Title of {case}", CaseVerdict.PASS, "", seconds=0)
        skipped = passed._replace(verdict=CaseVerdict.SKIP, detail="No time was left.")
        if case in failed:
            return passed._replace(verdict=CaseVerdict.FAIL, detail=detail)
        if is_extra(case) and not extras:
            return skipped._replace(offered=False, detail="It does not claim that.")
        if case in blocked:
            return skipped._replace(cause=failed[0])
        return skipped if case in late else passed

    whole = report.CheckReport(f"./{name}", [result(case) for case in ids], rules, seconds=0)
    return CheckedProgram(name=name, **json.loads(report.as_json(whole)))


def engine(name="red", **found):
    return checked(ENGINE_RULES, name, **found)


def client(name="red", **found):
    return checked(CLIENT_RULES, name, **found)


def matrix_of(engines=(), clients=(), failing=(), detail="No key worked."):
    """`failing` has pairs of an engine's name and a client's."""
    engines = [engine(OURS, extras=True), *engines]
    clients = [client(OURS, extras=True), *clients]
    names = [(one.name, other.name) for one, other in product(engines, clients)]
    pairs = [
        Pair(*both, "fail", detail) if both in failing else Pair(*both, "direct", "It works.")
        for both in names
    ]
    return Matrix(engines, clients, pairs)


def graded(matrix, name="red", weights=None, **limits):
    return Grader(matrix, OURS, Rubric(weights or {}), **limits).grade(name)
