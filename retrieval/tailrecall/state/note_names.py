"""A note's name is given by someone, or else made from its first words."""

import re

from tailrecall_indexers.core import MAX_NAME_CHARS, short_id

NAME = re.compile(r"[^\W_][\w.-]{0,63}")


def slug(text: str) -> str:
    return "-".join(_words(text)[:6])[:48].strip("-") or "note"


def made_from(name: str, text: str) -> bool:
    """Return whether the name looks generated from the text's first words, rather than chosen.

    A generated name does not mean that the note should override another note of that name.
    """
    return name.startswith(slug(text))


def name_from(label: str) -> str:
    """Turn a file name, or a name from another tool, into a valid note name.

    If the label has to be shortened, a hash is appended, so that labels that differ only at the end
    still get different names.
    """
    if NAME.fullmatch(label.casefold()):
        return label.casefold()
    whole = slug(label) == "-".join(_words(label))
    return slug(label) if whole else distinct(slug(label), label)


def distinct(name: str, source: str) -> str:
    return f"{name[:56]}-{short_id(source)[:4]}"


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text[:300].casefold())


def target_of(kind: str, name: str, when: str) -> str:
    """Return the `target` of a note's event.

    The kind, name and occasion are kept there so that they are searched, redacted and purged.
    """
    return f"{kind} {name} {when}".strip()[:MAX_NAME_CHARS]


def name_in(target: str | None) -> str:
    return "".join((target or "").split(" ")[1:2])


def renamed(target: str | None, name: str) -> str:
    kind, _, *when = f"{target or ''} ".split(" ", 2)
    return target_of(kind, name, "".join(when))
