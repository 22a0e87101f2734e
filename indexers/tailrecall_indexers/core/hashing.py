"""Content hashes. They are stored, so their definitions are part of the store format."""

import base64
import hashlib


def _digest(parts: tuple[str, ...]) -> bytes:
    return hashlib.sha256("\0".join(parts).encode("utf-8", "surrogatepass")).digest()


def content_hash(*parts: str) -> str:
    return _digest(parts)[:16].hex()


def hash64(*parts: str) -> int:
    """A signed 64-bit hash, for arrays and index keys."""
    return int.from_bytes(_digest(parts)[:8], "little", signed=True)


def check_bits(text: str) -> int:
    """Return twelve bits of the text's hash.

    One text in 4,096 has the same bits, so they are too few to confirm a guess at the text.
    """
    return hash64("check", text) & 0xFFF


def short_id(*parts: str) -> str:
    """Sixteen characters that are safe in a URL, a shell and a file name."""
    return base64.b32encode(_digest(parts)[:10]).decode().lower()
