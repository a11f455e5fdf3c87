"""A bot that drops each piece low and leaves few gaps. Usage: bot.py HOST PORT"""

import sys

from tetris_suite.client import connect


def cost(board, cells):
    while all(y > 0 and (x, y - 1) not in board for x, y in cells):
        cells = [(x, y - 1) for x, y in cells]
    gaps = {(x, y - 1) for x, y in cells if y > 0} - {*board, *cells}
    return sum(y for _, y in cells) + 5 * len(gaps)


with connect(sys.argv[1], int(sys.argv[2]), bot="example") as client:
    while (view := client.sync()).status.phase != "over":
        if not view.piece or view.status.phase != "playing":
            client.poll()
            continue
        plans = []
        for turns in range(4):  # Try each rotation. The fourth ROTATE brings the first back.
            for dx in range(-view.width, view.width):
                cells = [(x + dx, y) for x, y in client.view.cells or view.cells]
                if all(0 <= x < view.width for x, _ in cells):
                    keys = ["ROTATE"] * turns + ["LEFT"] * -dx + ["RIGHT"] * dx
                    plans.append((cost(view.board, cells), keys))
            client.send("ROTATE", piece=view.piece.n)
            client.sync()
        client.send(*min(plans)[1], "DROP", piece=view.piece.n)
