"""Tools for other teams' programs: the checker, the proxy and the matrix."""
