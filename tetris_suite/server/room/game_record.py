"""What a playfield keeps of the game that it runs."""

from tetris_suite.core.game.game import Game, Input, is_move
from tetris_suite.core.game.journals import Journal, OpenJournal, RestoredGame
from tetris_suite.core.game.person import (
    NO_CHOOSER,
    Participants,
    Person,
    chooser_kind,
    easiest_kind,
)

_CHECKPOINT_INTERVAL = 800_000
"""A journal is saved after this much game time, so that a crash loses less than a second."""
_MOST_HELD_BACK_INPUTS = 1000


class GameRecord:
    """A record has a game's journal, and who took part, which decides the game's score table.

    A solo game starts as soon as a player is seated, even if that is only a port scan. So the game
    does not count, and gets no journal, until the player's first move. Inputs that come before that
    move, such as a chooser's picks, are held back and written when the journal is opened.
    """

    def __init__(
        self, participants: Participants, seed: int, open_journal: OpenJournal | None
    ) -> None:
        self.participants = participants
        self.counts = False
        self.has_picks = False
        self.is_given_up = False
        """The player has asked for a new game in place of this one."""
        self.journal: Journal | None = None
        self.checkpoint_due = 0
        """The game time at which the journal is next to be saved."""
        self._seed = seed
        self._open_journal = open_journal
        self._held_back: list[tuple[int, Input]] = []
        self._chooser_kinds: set[str] = set()
        """The kinds of chooser that the game's pieces have come from."""

    @classmethod
    def of_restored(cls, restored: RestoredGame) -> "GameRecord":
        """Make the record of a game that has counted since an earlier run."""
        record = cls(restored.who, seed=0, open_journal=None)
        record.counts = True
        record.has_picks = restored.who.chooser is not None
        record.journal = restored.journal
        record.credit_chooser()
        if not restored.game.chooser_active:
            record.note_chooser_gone()
        return record

    def note_player(self, player: Person, bot: str | None) -> None:
        """Give the game to whoever moved last. If a bot has played any part, it stays a bot's."""
        if player is not self.participants.player:
            self.participants = self.participants._replace(player=player)
        if bot and bot != self.participants.player_bot:
            self.participants = self.participants._replace(player_bot=bot)

    def note_chooser(self, chooser: Person, bot: str | None) -> None:
        """Note who picks the pieces from now on."""
        kind = chooser_kind(bot)
        self.participants = self.participants._replace(chooser=chooser, chooser_kind=kind)

    def note_chooser_gone(self) -> None:
        """Note that pieces are random from now on. The last chooser's name stays on the game."""
        self.participants = self.participants._replace(chooser_kind=NO_CHOOSER)

    def credit_chooser(self) -> None:
        """Note that a piece has come from the present chooser, or from there being none."""
        self._chooser_kinds.add(self.participants.chooser_kind)

    def forget_idle_choosers(self) -> None:
        """Strike all choosers from the record, unless one of them has picked."""
        if self.has_picks:
            return
        if self._chooser_kinds:
            self._chooser_kinds = {NO_CHOOSER}
        self.participants = self.participants._replace(chooser=None)

    def note(self, game: Game, action: Input) -> None:
        """Write down an input that the game has just had."""
        if self.counts:
            if self.journal:
                self.journal.note(game.now, action)
            return
        self._held_back.append((game.now, action))
        # A chooser who kept coming and going could otherwise fill the memory.
        if is_move(action) or len(self._held_back) >= _MOST_HELD_BACK_INPUTS:
            self._start_counting(game)

    def _start_counting(self, game: Game) -> None:
        self.counts = True
        if self._open_journal:
            self.journal = self._open_journal(game, self._seed, self.participants)
            for time, action in self._held_back:
                self.journal.note(time, action)
        self._held_back.clear()

    def checkpoint(self, game: Game) -> None:
        """Make all that has been written down so far survive a crash."""
        if self.journal:
            self.journal.checkpoint(self._credited())
            self.checkpoint_due = game.now + _CHECKPOINT_INTERVAL

    def close(self) -> None:
        """Finish the journal of a game that has ended, which stores its score."""
        if self.journal:
            self.journal.close(self._credited(), is_given_up=self.is_given_up)
            self.journal = None

    def _credited(self) -> Participants:
        """Give the participants, with the kind of chooser under which the game would be listed."""
        kinds = self._chooser_kinds or {self.participants.chooser_kind}
        return self.participants._replace(chooser_kind=easiest_kind(kinds))
