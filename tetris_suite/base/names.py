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


def folded(name: str) -> str:
    """Reduce a name to a form that is the same however a device spelled it.

    Letter case, composed or separate accents, full-width letters and spacing make no difference.
    The accents themselves do: `Zoe` is not `Zoë`.
    """
    text = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold())
    text = text.replace(_LOWERED_TURKISH_DOTTED_I, "i").translate(_PLAIN_FORMS)
    return " ".join(text.split())


def find_name(typed: str, names: Iterable[str]) -> str | None:
    """Find the one of these names that was meant, in its own spelling."""
    wanted = folded(typed)
    return next((name for name in names if folded(name) == wanted), None)


def numbered(name: str, number: int) -> str:
    """Label the first, second or later holder of a name: `Sam`, `Sam (2)`, and so on."""
    return name if number == 1 else f"{name} ({number})"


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
    for index, (name, label) in enumerate(people):
        if first_to_ask[folded(label)] != index:
            while folded(label) in taken:
                tried[folded(name)] += 1
                label = numbered(name, tried[folded(name)])
            taken.add(folded(label))
        labels.append(label)
    return labels
