"""What `tetris web` and `tetris host` share: the gateway's options, and how to reach it."""

import os

from tetris_suite.cli import options
from tetris_suite.cli.output import say
from tetris_suite.screens.links import invitation_link, qr_lines
from tetris_suite.terminal.console.capabilities import colour_bits, has_utf8
from tetris_suite.web.config import GATEWAY_SETTINGS, GatewayLimits

_DEFAULTS = {s.name: getattr(GatewayLimits(), s.attribute) for s in GATEWAY_SETTINGS}


def gateway_options(function: options.F) -> options.F:
    function = options.shared(GATEWAY_SETTINGS, defaults=_DEFAULTS)(function)
    return options.url_option(function)


def say_qr_code(url: str, password: str | None) -> None:
    """Output that is not a terminal may be a log, so there the code has no password."""
    is_terminal = os.isatty(1)
    if is_terminal and not has_utf8():
        return
    for line in qr_lines(invitation_link(url, password if is_terminal else None)):
        say(line, white_on_black=colour_bits() > 1)
