"""The report of a matrix: its files, and its tables for the terminal."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from tetris_suite.base.files import write_text
from tetris_suite.base.reports import write_reports
from tetris_suite.base.tables import FILE_ENCODING, csv_text, table
from tetris_suite.interop.matrix import handouts, page
from tetris_suite.interop.matrix.feedback import feedback_for
from tetris_suite.interop.matrix.grades import TeamGrade
from tetris_suite.interop.matrix.results import Matrix, Side
from tetris_suite.interop.matrix.rubric import Rubric

TEAM_HEADINGS = ("Team", "Engine", "Client", "Game", "Chooser", "Network", "Faults")

_TEAMS_FILE = "teams.csv"
_TEAM_COLUMNS = (
    "team",
    "engine_score",
    "client_score",
    "milestone_1",
    "milestone_2",
    "milestone_3",
    "faults",
    "engine_faults",
    "client_faults",
    "cases_not_tried",
    "pairs_played",
    "pairs",
    "notes",
    "feedback",
)


def pairs_table(matrix: Matrix) -> str:
    """Give each pair's verdict, with a row for each engine and a column for each client."""
    rows = []
    for engine in matrix.engines:
        verdicts = [pair.verdict for pair in matrix.pairs if pair.engine == engine.name]
        rows.append([engine.name, *verdicts])
    return table([page.CORNER, *(client.name for client in matrix.clients)], rows)


def team_rows(teams: Sequence[TeamGrade]) -> list[list[object]]:
    """Give a row for each team, under TEAM_HEADINGS."""
    return [_first_cells(team) for team in teams]


def write(matrix: Matrix, teams: Sequence[TeamGrade], rubric: Rubric, out: Path) -> list[Path]:
    """Write every file of the report into a folder. Return the files that had to be moved."""
    names = handouts.file_names([team.name for team in teams])
    files = {team: f"{handouts.FOLDER}/{name}" for team, name in names.items()}
    team_cells = [_all_cells(team, files[team.name]) for team in teams]
    pair_cells = [(pair.engine, pair.client, pair.verdict, pair.detail) for pair in matrix.pairs]
    write_reports(
        out,
        title="Teams and their programs",
        body=page.body(matrix, teams, rubric, files),
        rows=[("engine", "client", "verdict", "detail"), *pair_cells],
        content={
            **asdict(matrix),
            "teams": [dict(zip(_TEAM_COLUMNS, cells, strict=True)) for cells in team_cells],
            "rubric": rubric.in_force,
        },
        style=page.style(),
    )
    moved = []
    if _is_users_own(out / _TEAMS_FILE):
        moved.append(handouts.set_aside(out / _TEAMS_FILE, out))
    write_text(out / _TEAMS_FILE, csv_text([_TEAM_COLUMNS, *team_cells]), encoding=FILE_ENCODING)
    texts = {names[team.name]: feedback_for(team, rubric) for team in teams}
    return moved + handouts.write_handouts(out, texts)


def _is_users_own(path: Path) -> bool:
    """Tell whether a table has other columns than ours: a class list, or marks added by hand."""
    headings = csv_text([_TEAM_COLUMNS]).encode(FILE_ENCODING)
    return path.is_file() and not path.read_bytes().startswith(headings)


def _first_cells(team: TeamGrade) -> list[object]:
    scores = [team.score_shown(side) for side in Side]
    return [team.name, *scores, *team.milestones.values(), len(list(team.faults()))]


def _all_cells(team: TeamGrade, feedback: str) -> list[object]:
    fault_ids = [
        " ".join(fault.id for side, fault in team.faults() if side is wanted) for wanted in Side
    ]
    grades = team.programs.values()
    notes = [
        f"{grade.side.capitalize()}: {' '.join(grade.notes)}" for grade in grades if grade.notes
    ]
    return [
        *_first_cells(team),
        *fault_ids,
        sum(len(grade.untried) for grade in grades),
        team.pairs_played,
        len(team.pairs),
        " ".join(notes),
        feedback,
    ]
