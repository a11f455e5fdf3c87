"""A bot that drops each piece low and leaves few gaps. Usage: bot.py HOST PORT"""

import sys

from tetris_suite.client import connect


def cost(board, cells):
    """Rate the place where a piece in these cells would land. Lower is better."""
    while all(y > 0 and (x, y - 1) not in board for x, y in cells):
        cells = [(x, y - 1) for x, y in cells]
    below = {(x, y - 1) for x, y in cells if y > 0}
    gaps = below - set(board) - set(cells)
    return sum(y for _, y in cells) + 5 * len(gaps)


def plans_for(view, cells, turns):
    """Give a cost and the keys for each column that the piece, rotated like this, fits in."""
    plans = []
    for shift in range(-view.width, view.width):
        shifted = [(x + shift, y) for x, y in cells]
        if all(0 <= x < view.width for x, _ in shifted):
            direction = "LEFT" if shift < 0 else "RIGHT"
            keys = ["ROTATE"] * turns + [direction] * abs(shift)
            plans.append((cost(view.board, shifted), keys))
    return plans


def place_piece(client, view):
    """Try each rotation on the real piece, and then drop it in the cheapest place."""
    plans = []
    cells = view.cells
    for turns in range(4):  # The fourth ROTATE brings the first rotation back.
        plans += plans_for(view, cells, turns)
        # With its number, a key cannot reach the next piece if this one has locked meanwhile.
        client.send("ROTATE", piece=view.piece.n)
        cells = client.sync().cells or view.cells
    _, keys = min(plans)
    client.send(*keys, "DROP", piece=view.piece.n)


with connect(sys.argv[1], int(sys.argv[2]), bot="example") as client:
    while (view := client.sync()).status.phase != "over":
        if view.piece and view.status.phase == "playing":
            place_piece(client, view)
        else:
            client.poll()
