"""The settings that a gateway is started with.

Commands need these for their options, so this module must not import aiohttp or asyncio.
"""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from tetris_suite.base.setting_types import Number, Setting
from tetris_suite.core.protocol.dialect import Dialect
from tetris_suite.launcher.share_file import ShareFile


class GatewayLimits(NamedTuple):
    """The host can set these limits. `limits` derives the others from them."""

    max_visitors: int = 1000
    # A class of 200 behind one router is a single address, and may have a second tab each.
    max_visitors_per_address: int = 400
    pause_after: int = 2
    max_bots: int = 16


GATEWAY_SETTINGS = (
    Setting("max-visitors", Number(1, 100_000, whole=True), "Open pages at once"),
    Setting("max-visitors-per-address", Number(1, 100_000, whole=True), "Those from one address"),
    Setting("pause-after", Number(1, 600, whole=True), "Seconds of silence that pause a player"),
    Setting("max-bots", Number(0, 1000, whole=True), "Bots that visitors may have at once"),
)


class GatewayConfig(NamedTuple):
    """A gateway's config names its engine, and says who may come in."""

    engine_host: str
    engine_port: int
    dialect: Dialect
    password: str | None
    """The gateway asks visitors for this. If it is None, their guesses go on to the engine."""
    admin_password: str | None
    public_url: str | None
    """A reverse proxy serves the page at this address."""
    limits: GatewayLimits
    admin_ticket: str | None = None
    """The first link for the admin holds this secret."""
    private_folder: Path | None = None
    """Visits and known people are stored here. The folder lasts as long as the hosting."""
    share_file: ShareFile | None = None
    """A tunnel leads to the gateway, and this file has its address."""
    was_started_with_engine: bool = False
    """One command has started both, so the engine is surely ours, but may still be loading."""
    has_own_engine: Callable[[], bool] = lambda: False
    """This says whether the engine on that port is now ours, and is run by the same user."""
