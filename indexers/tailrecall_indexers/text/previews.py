"""How hosts mark a result that they logged only in part, and where they say the whole is."""

import re

CLAUDE_CODE_PREVIEW = re.compile(r"\s*<persisted-output>\s.{0,200}?saved to: ([^\n]+)", re.DOTALL)
DSH_SPILL = re.compile(r"Full formatted result stored at: ([^\n]+?)\. Use read ")
NOTE_CHARS = 1500  # DeepSeek Harness's note is this near the end


def is_preview(text: str) -> bool:
    return bool(CLAUDE_CODE_PREVIEW.match(text) or DSH_SPILL.search(text[-NOTE_CHARS:]))
