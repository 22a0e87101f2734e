"""Take a host's tags out of a message, and leave what the person typed around them."""

import re


class Tags:
    def __init__(self, *names: str) -> None:
        self._opening = re.compile(rf"<({'|'.join(names)})(?: [^<>\n]*)?>")

    def strip(self, text: str) -> str:
        """Return the text without the host's tags and their contents.

        A tag in the middle of a line, or inside a code fence, is kept: the user typed it.
        """
        kept, position, searched = [], 0, 0
        while tag := self._opening.search(text, searched):
            closing = text.find(f"</{tag[1]}>", tag.end())
            end = len(text) if closing < 0 else closing + len(tag[1]) + 3
            before = text[position : tag.start()]
            leads = not before.rpartition("\n")[2].strip() and (closing >= 0 or not before.strip())
            trails = closing >= 0 and not text[end : end + 200].partition("\n")[0].strip()
            if (leads or trails) and before.count("```") % 2 == 0:
                kept.append(before)
                position = end
            searched = end
        return "".join([*kept, text[position:]]).strip() if kept else text


def inside(name: str, text: str) -> str:
    """What the text has between that tag's first opening and its last closing."""
    return text.partition(f"<{name}>")[2].rpartition(f"</{name}>")[0]


# Programs that drive a host put these around or before what the person typed, whichever host it is.
WRAPPERS = Tags(r"system[-_](?:instruction|prompt|message|note|context|reminder)s?")
