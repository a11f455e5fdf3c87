"""What an engine says beside the board, in lines of text or in the extended protocol."""

from tetris_suite.core.protocol.dialect import OFFER_FIELDS, Dialect
from tetris_suite.core.protocol.enums import Role
from tetris_suite.interop.check.engine.connections import Connections
from tetris_suite.interop.check.engine.extended_client import ExtendedClient
from tetris_suite.interop.check.engine.referee import PREVIEW_COUNT, Facts


class FactReader:
    def __init__(self, links: Connections, dialect: Dialect, observer: ExtendedClient | None):
        self._links, self._dialect, self._observer = links, dialect, observer
        self._said: Facts = {}
        self._offer: Facts = {}

    def read(self) -> Facts:
        for link in self._links.all:
            while link.who in (Role.PLAYER, Role.CHOOSER) and link.stream.unread:
                text = link.stream.unread.popleft().decode("utf-8", "replace")
                name, fields = self._dialect.read_line(text) or ("", {})
                if name == "offer" and link.who == Role.CHOOSER:
                    self._offer = {field: fields.get(field, "") for field in OFFER_FIELDS}
                elif name != "offer" and link.who == Role.PLAYER:
                    self._said |= fields | ({"over": ""} if name == "over" else {})
                    if "shape" in fields:
                        self._said[PREVIEW_COUNT] = str(int(self._said.get(PREVIEW_COUNT, 0)) + 1)
        if not self._links.find(Role.CHOOSER) or not all(self._offer.values()):
            self._offer = {}
        return (self._observer.facts() if self._observer else {}) | self._said | self._offer
