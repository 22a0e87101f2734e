"""What can be told from a text alone: passages, terms, highlights, secrets and injections."""

from tailrecall_indexers.text.analysis import terms
from tailrecall_indexers.text.frame import OPEN, RECEIPT, framed, quoted_refs, without_packs
from tailrecall_indexers.text.highlighting import highlights
from tailrecall_indexers.text.kinds import EventKind
from tailrecall_indexers.text.languages import LATIN, marker, stems, words_of
from tailrecall_indexers.text.passages import Span, cut, sentences
from tailrecall_indexers.text.quarantine import is_suspect, looks_like_injection
from tailrecall_indexers.text.redaction.redactor import Redactor
from tailrecall_indexers.text.templates import line_key
from tailrecall_indexers.text.traits import Trait

__all__ = [
    "LATIN",
    "OPEN",
    "RECEIPT",
    "EventKind",
    "Redactor",
    "Span",
    "Trait",
    "cut",
    "framed",
    "highlights",
    "is_suspect",
    "line_key",
    "looks_like_injection",
    "marker",
    "quoted_refs",
    "sentences",
    "stems",
    "terms",
    "without_packs",
    "words_of",
]
