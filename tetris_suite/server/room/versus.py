"""A room with several boards runs one match after another.

The room goes round three states. Its players *gather* until every board has one. A match is then
*under way*, and the seats belong to its players until it ends, whether they are connected or not.
When it is *over*, the result stays on show until all agree to a rematch, or a new player sits down.
Even then, no match starts for anyone who has not asked for one.

This module deals with the members who play a match. The match itself knows only boards.
"""

from collections.abc import Collection, Iterator
from dataclasses import replace

from tetris_suite.core.game.journals import OpenRound, RestoredGame
from tetris_suite.core.game.person import Participants
from tetris_suite.core.game.stage import Stage
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.enums import Pause, Phase, Role, Wait, Word
from tetris_suite.server.room.audience import NO_MATCH
from tetris_suite.server.room.match import MatchInPlay
from tetris_suite.server.room.member import Member
from tetris_suite.server.room.room import Room
from tetris_suite.server.room.saved import SavedMatch, SavedMember, SavedRoom
from tetris_suite.server.room.seating import KeptSeat, other_duel_board

_GATHERING = Stage(Phase.WAITING, wait=Wait.PLAYERS)
_NOT_READY = Stage(Phase.WAITING, wait=Wait.KEY)


class VersusContest:
    """A versus contest runs matches. `Contest` explains the public methods."""

    def __init__(self, room: Room, open_round: OpenRound | None) -> None:
        self.match: MatchInPlay | None = None
        """The match that is under way or over. There is none while the players gather."""
        self.players: dict[int, Member] = {}
        """Each board's player in that match, whether still connected or not."""
        self._room = room
        self._seating = room.seating
        self._open_round = open_round
        self._asked_for_rematch: set[int] = set()

    @property
    def deadline(self) -> int | None:
        return self.match.deadline if self.match else None

    @property
    def phase(self) -> Phase:
        return self.match.phase if self.match else Phase.WAITING

    @property
    def has_game(self) -> bool:
        return self.match is not None

    @property
    def saved_match(self) -> SavedMatch | None:
        match = self._match_under_way
        if not match:
            return None
        return SavedMatch(
            id=match.id,
            summary=match.summary,
            players=[SavedMember.of(player) for player in self.players.values()],
            entrants=match.entrants.copy(),
            contenders=match.contenders.copy(),
        )

    def admits_newcomer(self, board: int) -> bool:
        match = self._match_under_way
        if not match:
            return True
        # A silent connection can still be displaced, until a round has been decided.
        return self._seating.player(board) is not None and not match.has_result

    def accepts(self, member: Member, word: Word) -> bool:
        match = self._match_under_way
        if not match or member.role is Role.CHOOSER:
            return False
        if member.role is Role.SPECTATOR:
            return True
        if word is Word.PAUSE:
            return match.is_standing(member.board)
        return member.board in match.contenders

    def member_seated(self, member: Member, *, is_returning: bool) -> None:
        if member.role is not Role.PLAYER:
            return
        if not is_returning:
            self._disconnect_duel_chooser(member.board)
        if self._match_under_way:
            self.players[member.board] = member
            self._room.pauses.player_returned(member.board, self._room.now)
        elif not is_returning:
            if self.match:
                self._wait_for_those_who_stayed(newcomer=member)
            self._gather()

    def player_left(self, player: Member, *, was_silent: bool, is_moving: bool) -> None:
        self._asked_for_rematch.discard(player.board)
        match = self._match_under_way
        if not match:
            return
        # A port scan or a slow HELLO looks like a quiz-protocol player, but must not lose a match.
        was_no_player = was_silent and (is_moving or not match.has_started)
        if was_no_player and not match.has_result:
            self._gather()
        elif player.board in match.contenders:
            self._seating.kept[player.board] = KeptSeat(player, is_reserved=True)

    def quit(self, board: int) -> None:
        self._disconnect_duel_chooser(board)
        match = self._match_under_way
        if not match:
            return
        if match.has_started:
            match.forfeit(self._room.now, board)
            return
        # Nothing has been played, so nobody has lost, and the others wait for a new player.
        self._gather()
        if player := self._seating.player(board):
            self._room.unseat(player)  # Otherwise the next match would start with this one in it.

    def restart(self, member: Member) -> None:
        if self.phase is Phase.OVER:
            # Anyone else may ask only when all the players are bots, and then speaks for board 1.
            board = member.board if member.role is Role.PLAYER else 1
            self._asked_for_rematch.add(board)

    def hide_names(self, person_ids: Collection[str]) -> None:
        for board, player in self.players.items():
            if self.match and player.person.id in person_ids:
                self.match.hide_name(board)

    def piece_moved(self) -> None:
        assert self.match
        self.match.follow_boards()

    def update(self) -> None:
        if not self._match_under_way:
            self._start_if_ready()
        if match := self._match_under_way:
            self._run(match)
        else:
            self._send_changes()
        if self.match and self.match.is_over and self._seating.is_abandoned:
            self._gather()  # Nobody can come back for this result.
            self._send_changes()

    def restore(self, saved: SavedRoom, game: RestoredGame | None, ids: Iterator[int]) -> None:
        if saved.match is None:
            return
        players = {player.board: player.as_member(next(ids)) for player in saved.match.players}
        match = self._begin_match(players, saved.match)
        for board in match.contenders:
            self._room.pauses.player_went_away(board, Pause.NO_PLAYER)
            self._seating.kept[board] = KeptSeat(players[board], is_reserved=True)
        match.clock.wait_after_restart(match.contenders)

    def close(self) -> None:
        self._gather()

    @property
    def _match_under_way(self) -> MatchInPlay | None:
        if self.match and not self.match.is_over:
            return self.match
        return None

    # Between matches

    def _gather(self) -> None:
        """Drop the match, if there is one, and wait for players."""
        if self.match:
            self.match.abandon(self._room.now)
        self.match = None
        self._asked_for_rematch.clear()
        self._seating.kept.clear()

    def _wait_for_those_who_stayed(self, newcomer: Member) -> None:
        """Start no match for a player who is still looking at the last one's result."""
        agreed = self._agreed_to_rematch()
        for board, player in self._seating.players.items():
            if player is not newcomer and board not in agreed:
                player.is_ready = False

    def _agreed_to_rematch(self) -> list[int]:
        """Return the boards whose players want a rematch. A bot always does."""
        return [
            board
            for board, player in self._seating.players.items()
            if player.bot or board in self._asked_for_rematch
        ]

    def _start_if_ready(self) -> None:
        players = self._seating.players
        if self._asked_for_rematch and self._agreed_to_rematch() == list(players):
            self._gather()
        ready = [player for player in players.values() if player.is_ready]
        if not self.match and len(ready) == len(self._room.playfields):
            self._begin_match(players)

    def _begin_match(
        self, players: dict[int, Member], saved: SavedMatch | None = None
    ) -> MatchInPlay:
        room = self._room
        self.players = players
        limited_boards = [
            board
            for board, player in players.items()
            if _keeps_others_waiting(player, players.values())
        ]
        room.pauses.reset(limited_boards)
        self.match = MatchInPlay(
            room_name=room.name,
            config=room.config,
            playfields=room.playfields,
            pauses=room.pauses,
            participants_at=self._participants_at,
            open_round=self._open_round,
            now=room.now,
            saved=saved,
        )
        return self.match

    def _participants_at(self, board: int) -> Participants:
        player = self.players[board]
        chooser = self._seating.chooser(board)
        if chooser and chooser.is_choosing:
            return Participants(player.person, player_bot=player.bot, chooser=chooser.person)
        return Participants(player.person, player_bot=player.bot)

    def _disconnect_duel_chooser(self, board: int) -> None:
        """Disconnect the chooser through which this board's last player picked for its rival."""
        if not self._room.config.match.is_duel:
            return
        if chooser := self._seating.chooser(other_duel_board(board)):
            self._room.disconnect(chooser)

    # During a match

    def _run(self, match: MatchInPlay) -> None:
        """Bring the match up to date, and send what comes of that."""
        room = self._room
        contenders = len(match.contenders)
        while match.step(room.now):
            self._send_changes()
        if len(match.contenders) != contenders:
            room.needs_saving = True
        if match.no_shows:
            self._call_off(match.no_shows)
            return
        self._update_kept_seats(match)
        self._send_changes()
        if match.is_over:
            room.audience.send_rivals(room.now)  # This cannot wait, as some clients leave at once.
            room.disconnect_quiz_clients()

    def _call_off(self, no_shows: Collection[int]) -> None:
        """Drop a match that never began, and free the seats of the players who stayed away."""
        self._gather()
        for board in no_shows:
            if stalled_player := self._seating.player(board):
                self._room.disconnect(stalled_player)
        self._room.audience.seats_changed(self._room.now)
        self._send_changes()

    def _update_kept_seats(self, match: MatchInPlay) -> None:
        """Keep a lost player's seat until that player forfeits, or the match ends."""
        kept = self._seating.kept
        for board in list(kept):
            if match.is_over or board not in match.contenders:
                del kept[board]
            else:
                kept[board].until = match.clock.forfeit_time(board)

    def _send_changes(self) -> None:
        room = self._room
        news = self._take_news()
        for board in room.playfields:
            stage = self.match.stage(board) if self.match else self._stage_before_match(board)
            room.audience.send_changes(board, stage, room.now, news)

    def _stage_before_match(self, board: int) -> Stage:
        player = self._seating.player(board)
        return _NOT_READY if player and not player.is_ready else _GATHERING

    def _take_news(self) -> list[m.EngineMessage]:
        """Return the lines that every board is to be sent: attacks, results and the MATCH line."""
        news: list[m.EngineMessage] = []
        summary = NO_MATCH
        if self.match:
            news = self.match.take_events()
            summary = self.match.summary
            if self.match.is_over:
                summary = replace(summary, rematch=tuple(self._agreed_to_rematch()) or None)

        audience = self._room.audience
        # This runs at every key, and the first test is much the quicker.
        if summary is not audience.match_summary and summary != audience.match_summary:
            news.append(summary)
            self._room.needs_saving = True
        audience.match_summary = summary
        return news


def _keeps_others_waiting(player: Member, players: Collection[Member]) -> bool:
    """Say whether this player's pauses have to be limited.

    A person may pause freely against bots and people at the same keyboard. A bot never may.
    """
    if player.bot:
        return True
    for other in players:
        shares_keyboard = bool(player.console) and other.console == player.console
        if other is not player and not other.bot and not shares_keyboard:
            return True
    return False
