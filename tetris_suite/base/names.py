"""The names that people type, of themselves and of rooms: which are the same, and their labels."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

_PLAIN_FORMS = str.maketrans(
    {
        **dict.fromkeys("\u2018\u2019\u02bc", "'"),  # A phone curls quotes and lengthens dashes.
        **dict.fromkeys("\u201c\u201d\u201e", '"'),
        **dict.fromkeys("\u2010\u2013\u2014", "-"),
        **dict.fromkeys("\ufe0e\ufe0f\u200c\u200d", ""),  # These only say how to draw the others.
        "\u0131": "i",  # The capital of Turkish dotless i is the plain I.
    }
)
_LOWERED_TURKISH_DOTTED_I = "i\u0307"
_LONGEST_LOGIN_NAME = 32


def login_name() -> str | None:
    """Return the name to use for a player who has set none, if the system has one."""
    import getpass

    try:
        return getpass.getuser()[:_LONGEST_LOGIN_NAME]
    except (KeyError, OSError):
        return None


def folded(name: str) -> str:
    """Reduce a name to a form that is the same however a device spelled it.

    Letter case, composed or separate accents, full-width letters and spacing make no difference.
    The accents themselves do: `Zoe` is not `Zoë`.
    """
    # Folding the case can leave an accent uncomposed, so the text is normalized again after it.
    text = unicodedata.normalize("NFKC", name).casefold()
    text = unicodedata.normalize("NFKC", text)
    text = text.replace(_LOWERED_TURKISH_DOTTED_I, "i").translate(_PLAIN_FORMS)
    return " ".join(text.split())


def find_name(typed: str, names: Iterable[str]) -> str | None:
    """Find the one of these names that was meant, in its own spelling."""
    wanted = folded(typed)
    for name in names:
        if folded(name) == wanted:
            return name
    return None


def numbered(name: str, number: int) -> str:
    """Label the first, second or later holder of a name: `Sam`, `Sam (2)`, and so on."""
    if number == 1:
        return name
    return f"{name} ({number})"


def distinct_labels(people: Sequence[tuple[str, str]]) -> list[str]:
    """Give everyone in one list a label of their own.

    Each is a name and the label that they would like. An earlier person's wish comes first, and
    whoever cannot have theirs gets their name with the lowest number that is free.
    """
    first_to_ask: dict[str, int] = {}
    for index, (_, wish) in enumerate(people):
        first_to_ask.setdefault(folded(wish), index)
    taken = set(first_to_ask)
    tried: Counter[str] = Counter()
    labels = []
    for index, (name, wish) in enumerate(people):
        label = wish
        if first_to_ask[folded(wish)] != index:
            while folded(label) in taken:
                tried[folded(name)] += 1
                label = numbered(name, tried[folded(name)])
            taken.add(folded(label))
        labels.append(label)
    return labels
