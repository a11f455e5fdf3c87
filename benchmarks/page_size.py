"""How many bytes a browser loads for each of the gateway's pages, before any compression."""

import re
from importlib.resources import files

from tetris_suite.web.presets import presets_script

LARGEST = 150_000

_FOLDER = files("tetris_suite.web").joinpath("page")
_REFERENCE = re.compile(
    r'(?:(?:href|src)="page/|^import (?:[^;"]* from )?"\.+/)([\w.]+)"', re.MULTILINE
)


def all_files():
    """Gives the bytes of each file by its name, with the script that the gateway writes."""
    contents = {file.name: file.read_bytes() for file in _FOLDER.iterdir()}
    return contents | {"presets.js": presets_script()}


def files_of_pages():
    """Gives, for each HTML file, the sizes of all that it links to or imports, and its own."""
    contents = all_files()
    pages = {}
    for page in sorted(name for name in contents if name.endswith(".html")):
        pages[page] = {}
        waiting = [page]
        while waiting:
            name = waiting.pop()
            if name not in pages[page]:
                pages[page][name] = len(contents[name])
                waiting += _REFERENCE.findall(contents[name].decode())
    return pages
