"""Adds to the referee the extended protocol's lines, the chooser and the score."""

import re

from benchmarks.checker.referee import Grid, Referee, shifted
from benchmarks.checker.world import Peer, Steps, World, fields, require

LINE = re.compile(r"(WELCOME 1|[A-Za-z]{2,})( [a-z0-9-]+=([!-$&-~]|%[0-9A-Fa-f]{2})*)*")
PIECE = "protocol: PIECE gives the number, shape and cells of the falling piece"
OFFER = "protocol: OFFER gives the piece's number, three different shapes, and the first pick"
PREVIEW = "rules: the preview is the pick; else empty with an active chooser, or the fallback"
WAITS = "rules: after DROP, an active chooser's pick is waited for, for one period at most"


def expect(peer: Peer, verb: str, rule: str, **wanted: object) -> None:
    """An empty value is the same as no field."""
    require(verb in peer.latest, rule)
    require(all(peer.latest[verb].get(key, "") == str(wanted[key]) for key in wanted), rule)


def listed(peer: Peer, verb: str, key: str) -> list[str]:
    return [item for item in peer.latest.get(verb, {}).get(key, "").split(",") if item]


def require_grammar(peer: Peer) -> None:
    for line in peer.lines:
        require(LINE.fullmatch(line), "protocol: lines keep to the grammar, with no stray ERROR")
    peer.lines.clear()


class ExtendedReferee(Referee):
    """Its first watcher is a spectator, from which it learns the offers."""

    def __init__(self, world: World, grid: Grid, player: Peer, spectator: Peer) -> None:
        super().__init__(world, grid, player)
        self.watchers = [spectator]
        self.chooser: Peer | None = None
        self.score = self.locked = 0
        self.pick = 0  # from 1
        self.may_come: list[str] = []
        self.clear: list[dict[str, str]] = []
        self.pause = ""

    @property
    def touches_top(self) -> bool:
        return any(y >= self.top for _, y in self.stack)

    def spawn(self) -> None:
        self.pick = 0
        super().spawn()
        require(not self.touches_top, "rules: the game ends when a locked cell is in the top row")
        require(
            not self.may_come or self.dealt[-1] in self.may_come,
            "rules: the next piece is the one picked or previewed, or else one of those offered",
        )

    def lock(self) -> list[int]:
        sides = [(-1, 0), (1, 0), (0, -1), (0, 1)]
        beside = [cell for side in sides for cell in shifted(self.piece, *side)]
        points = sum(not self.fits([cell]) or cell[1] > self.top for cell in beside)
        level, full = 1 + self.rows // 10, super().lock()
        points += self.grid.width * len(full) ** 2 * level
        self.score += points
        self.locked += 1
        if full:
            rows = ",".join(map(str, full))
            self.clear = [{"n": str(self.locked), "rows": rows, "points": str(points)}]
        return full

    def hard_drop(self) -> Steps[None]:
        """With an active chooser that has not picked, this leaves no piece falling."""
        yield from self.player.say("DROP")
        while not self.landed:
            self.piece = shifted(self.piece, 0, -1)
        self.lock()
        if self.chooser and not self.pick and not self.touches_top:
            self.compare(f"protocol: DROP lands and locks the piece; {WAITS}")
        else:
            self.follow_lock()

    def choose(self, word: str, place: int) -> Steps[None]:
        assert self.chooser
        offer = listed(self.chooser, "OFFER", "shapes")
        yield from self.chooser.say(word)
        self.pick = self.pick or place
        self.may_come = [offer[self.pick - 1]]
        if self.piece:
            self.compare("quiz 15, 21: a pick does not change the grid")
        else:
            self.end_wait()

    def end_wait(self) -> None:
        require(self.player.board != self.stack or self.nears_top, WAITS)
        self.follow_lock()

    def compare(self, rule: str) -> None:
        super().compare(rule)
        for peer in [self.player, *self.watchers]:
            clears = [fields(line) for line in peer.take("CLEAR")]
            require(clears == self.clear, "protocol: one CLEAR gives a clear's piece, rows, points")
            require_grammar(peer)
            self.compare_piece(peer)
            self.compare_status(peer)
            if not self.over:
                self.compare_choice(peer)
        self.clear = []
        shown = listed(self.player, "NEXT", "shapes")
        self.may_come = shown[:1] or listed(self.watchers[0], "OFFER", "shapes")

    def compare_piece(self, peer: Peer) -> None:
        cells = sorted(f"{chr(64 + x)}{y:02}" for x, y in self.piece)
        require(sorted(listed(peer, "PIECE", "cells")) == cells, PIECE)
        expect(peer, "PIECE", PIECE, shape=self.dealt[-1] if cells else "")
        if not self.over:  # A piece with no room to spawn may be counted or not.
            expect(peer, "PIECE", PIECE, n=len(self.dealt))

    def compare_status(self, peer: Peer) -> None:
        phase, reason = "paused" if self.pause else "playing", self.pause
        if self.over:
            phase, reason = "over", "top-out" if self.touches_top else "blocked"
        expect(peer, "STATUS", "protocol: STATUS gives the phase", phase=phase, reason=reason)
        expect(peer, "STATUS", "quiz 9, 10: the score counts edges and lines", score=self.score)
        rule = "protocol: STATUS gives the lines, level, locked pieces and period"
        expect(peer, "STATUS", rule, rows=self.rows, level=1 + self.rows // 10, pieces=self.locked)
        period = peer.latest["STATUS"].get("period", "")
        require(period.isdigit() and abs(int(period) - self.period * 1000) < 1.5, rule)

    def compare_choice(self, peer: Peer) -> None:
        offer = listed(self.watchers[0], "OFFER", "shapes")
        if peer is self.player:
            require("OFFER" not in peer.latest, "protocol: the player is never sent OFFER")
        else:
            expect(peer, "OFFER", OFFER, id=len(self.dealt), shapes=",".join(offer))
            expect(peer, "OFFER", OFFER, pick=self.pick or "")
        require(len(offer) == len(set(offer) & set("OSZLJIT")) == 3, OFFER)
        if self.pick or self.chooser:
            expect(peer, "NEXT", PREVIEW, shapes=offer[self.pick - 1] if self.pick else "")
        else:
            require(set(listed(peer, "NEXT", "shapes")[:1]) & set(offer), PREVIEW)
