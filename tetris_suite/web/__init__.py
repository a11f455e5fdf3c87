"""The gateway for browsers, and its page. To an engine it is only TCP clients."""
