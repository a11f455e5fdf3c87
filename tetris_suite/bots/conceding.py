"""This module decides when a bot gives a round up, so that people who are out need not wait.

Each bot decides alone, from its own view. They agree because a bot that concedes clears no more
lines, so the one that leads stays in the lead.
"""

from tetris_suite.client import View
from tetris_suite.core.protocol.enums import OUT_WAITS


def should_concede(view: View) -> bool:
    """Say whether the match has people, all of whom are out, and another bot leads the round."""
    # A seat without a name has been left, or is kept for someone who may return.
    people = [rival for rival in view.rivals.values() if not rival.bot]
    are_all_out = all(person.wait in OUT_WAITS for person in people)
    if not (are_all_out and any(person.name for person in people)):
        return False
    standing = [rival for rival in view.rivals.values() if rival.wait not in OUT_WAITS]
    lines = {rival.board: rival.rows for rival in standing}
    lines[view.board_number] = view.status.rows or 0
    leader = max(sorted(lines), key=lambda board: lines[board])
    return leader != view.board_number
