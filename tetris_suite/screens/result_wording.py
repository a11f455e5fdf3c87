"""What a console says when a game has ended. An engine may leave any figure out."""

from tetris_suite.client import View
from tetris_suite.core.protocol.enums import Ending, Role
from tetris_suite.screens import match_wording
from tetris_suite.screens.durations import format_duration
from tetris_suite.screens.scene import Figures, Hint, Notice, NoticeKind
from tetris_suite.screens.stats import game_name, mode_of

_ENDINGS: dict[str, str] = {
    Ending.TOP_OUT: "The stack reached the top.",
    Ending.BLOCKED: "No room for the next piece.",
    Ending.QUIT: "The player quit.",
    Ending.FINISHED: "The goal is reached.",
    Ending.TIME_UP: "Time is up.",
}
_CLEARS = ("Singles", "Doubles", "Triples", "Tetrises")
_SPLIT_LINES = 10


def ending_notice(
    view: View, hints: tuple[Hint, ...], is_alone: bool = True, keys_a_piece: float | None = None
) -> Notice:
    if view.boards > 1:
        return match_wording.result_notice(view, hints, is_alone)
    status, rank = view.status, view.rank
    is_chooser, is_finished = view.role == Role.CHOOSER, status.reason == Ending.FINISHED
    lines = [_ENDINGS.get(status.reason or "", status.reason or "The engine ended the game.")]
    if is_chooser:
        lines += ["As chooser:", *chooser_result(view)]
    elif rank:
        best = format_duration(rank.best_time, exact=True) if rank.best_time else rank.best
        whose = "Personal" if view.role == Role.PLAYER else "Player's"
        lines += [f"Rank {rank.place} of {rank.of}", f"{whose} best {best}"]
    totals = _totals(view, keys_a_piece)
    return Notice(
        "FINISHED" if is_finished else "GAME OVER",
        tuple(lines),
        hints,
        table=() if is_chooser else _splits(view),
        caption=game_name(view),
        banner="New best!" * bool(rank and rank.new_best and not is_chooser),
        headline=dict(totals).get("Time" if is_finished else "Score", ""),
        figures=tuple(filter(None, (totals, _clears(view)))),
        kind=NoticeKind.RESULT,
    )


def _totals(view: View, keys_a_piece: float | None) -> Figures:
    status, time = view.status, view.status.time
    pace = None if time is None or status.pieces is None else status.pieces * 1000 / max(1000, time)
    values = {
        "Score": status.score,
        "Lines": status.rows,
        "Level": None if _goal(view) else status.level,
        "Time": None if time is None else format_duration(time, exact=bool(_goal(view))),
        "Pieces/s": None if pace is None else f"{pace:.2f}",
        "Keys/piece": None if keys_a_piece is None else f"{keys_a_piece:.2f}",
    }
    return tuple((label, str(value)) for label, value in values.items() if value is not None)


def _clears(view: View) -> Figures:
    if not (result := view.result):
        return ()
    spins = (("T-spins", str(result.spins)),) * (view.rules == "modern")
    return *zip(_CLEARS, map(str, result.clears), strict=False), *spins


def _splits(view: View) -> tuple[tuple[str, ...], ...]:
    """In a sprint: the time at each ten lines, and how far behind the best run that was."""
    splits = view.result.splits[: _goal(view) // _SPLIT_LINES] if view.result else ()
    best = (view.rank and view.rank.best_splits) or ()
    rows = [("Lines", "Time", "Best run", "+/-")]
    for index, time in enumerate(splits):
        against = ("", "")
        if index < len(best):
            ahead = (time // 10 - best[index] // 10) / 100
            against = format_duration(best[index], exact=True), f"{ahead:+.2f}"
        rows.append((str((index + 1) * _SPLIT_LINES), format_duration(time, exact=True), *against))
    return tuple(row[: 4 if best else 2] for row in rows) if splits else ()


def _goal(view: View) -> int:
    return mode_of(view).goal_lines or 0


def chooser_result(view: View) -> list[str]:
    """The lower a game is in its table, the better its chooser did."""
    status, rank, lines = view.status, view.rank, []
    if status.reason in (Ending.TOP_OUT, Ending.BLOCKED) and status.pieces is not None:
        lines.append(f"Ended in {status.pieces} pieces")
    elif status.rows is not None:
        lines.append(f"Allowed {status.rows} line{'s' * (status.rows != 1)}")
    return lines + ([f"Rank {rank.of + 1 - rank.place} of {rank.of}"] if rank else [])
