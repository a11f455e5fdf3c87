"""Makes every one-place change of an example engine."""

import ast
import copy
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

EXAMPLES = Path(__file__).parents[2] / "examples"
ENGINES = {"quiz": EXAMPLES / "engine.py", "extended": EXAMPLES / "extended_engine.py"}
ADDRESS = "127.0.0.1"  # Never changed, so that no mutant listens beyond this machine.
OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Add, ast.FloorDiv],
    ast.Div: [ast.Mult],
    ast.FloorDiv: [ast.Mult, ast.Mod],
    ast.Pow: [ast.Mult],
    ast.BitOr: [ast.BitAnd],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Lt: [ast.LtE, ast.GtE],
    ast.LtE: [ast.Lt, ast.Gt],
    ast.Gt: [ast.GtE, ast.LtE],
    ast.GtE: [ast.Gt, ast.Lt],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
}
DEFINITIONS = (ast.FunctionDef, ast.ClassDef)
NEVER_DROPPED = (*DEFINITIONS, ast.Import, ast.ImportFrom)
TYPE_FIELDS = ("annotation", "returns")

Put = Callable[[ast.AST], None]


@dataclass(frozen=True)
class Mutant:
    engine: str
    name: str  # It changes only if its own function does.
    line: int
    column: int
    change: str

    @property
    def source(self) -> str:
        tree = ast.parse(ENGINES[self.engine].read_text())
        new, put = next(
            (new, put) for name, _, new, put in changes(tree, self.engine) if name == self.name
        )
        put(new)
        return f"{ast.unparse(tree)}\n"


def mutants(engine: str) -> Iterator[Mutant]:
    for name, old, new, _ in changes(ast.parse(ENGINES[engine].read_text()), engine):
        before, after = (ast.unparse(node).partition("\n")[0] for node in (old, new))
        change = f"`{before}` dropped" if isinstance(new, ast.Pass) else f"`{before}` to `{after}`"
        yield Mutant(engine, name, old.lineno, old.col_offset + 1, change)


def changes(tree: ast.AST, engine: str) -> Iterator[tuple[str, Any, ast.AST, Put]]:
    counts: Counter[str] = Counter()
    for scope, old, put in sites(tree, engine):
        for new in replacements(old):
            counts[scope] += 1
            yield f"{scope}.{counts[scope]}", old, new, put


def sites(parent: ast.AST, scope: str) -> Iterator[tuple[str, ast.AST, Put]]:
    """Each node that runs, with its function's name and a way to replace it."""
    if isinstance(parent, DEFINITIONS):
        scope += f".{parent.name}"
    for field, value in ast.iter_fields(parent):
        if isinstance(value, list):
            children = [(node, partial(value.__setitem__, at)) for at, node in enumerate(value)]
        else:
            children = [(value, partial(setattr, parent, field))]
        for node, put in children:
            is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
            if isinstance(node, ast.AST) and not is_docstring and field not in TYPE_FIELDS:
                yield scope, node, put
                yield from sites(node, scope)


def replacements(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.BinOp() | ast.BoolOp() | ast.AugAssign():
            for operator in OPERATORS.get(type(node.op), []):
                yield changed(node, op=operator())
        case ast.Compare(ops=ops):
            for at, old in enumerate(ops):
                for operator in OPERATORS[type(old)]:
                    yield changed(node, ops=[*ops[:at], operator(), *ops[at + 1 :]])
        case ast.UnaryOp():
            yield node.operand
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value) | float(value)):
            yield ast.Constant(value + 1)
            yield ast.Constant(value - 1)
        case ast.Constant(value=str(value)) if value != ADDRESS:
            yield ast.Constant(f"X{value[1:]}")
    if isinstance(node, ast.stmt) and not isinstance(node, NEVER_DROPPED):
        yield ast.Pass()


def changed(node: ast.AST, **fields: object) -> ast.AST:
    new = copy.copy(node)
    vars(new).update(fields)
    return new
