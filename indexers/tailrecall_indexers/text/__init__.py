"""What can be told from a text alone: passages, terms, highlights, secrets and injections."""

from tailrecall_indexers.text.analysis import terms
from tailrecall_indexers.text.commands import (
    Words,
    command_of,
    command_span,
    is_shell,
    only_looks,
    simple_commands,
)
from tailrecall_indexers.text.failures import Clarity, Failure, failure_of, has_failed
from tailrecall_indexers.text.file_warnings import FILE_MENTION, cautions
from tailrecall_indexers.text.frame import CLOSE, OPEN, RECEIPT, framed, quoted_refs, without_packs
from tailrecall_indexers.text.highlighting import highlights
from tailrecall_indexers.text.kinds import EventKind
from tailrecall_indexers.text.languages import LATIN, marker, stems, words_of
from tailrecall_indexers.text.operations import Files, files_of
from tailrecall_indexers.text.passages import SENTENCE, Span, cut, sentences
from tailrecall_indexers.text.quarantine import injections_in, is_suspect, looks_like_injection
from tailrecall_indexers.text.redaction.redactor import Redactor
from tailrecall_indexers.text.rules import constrains, is_typed, rule_in, states_a_rule
from tailrecall_indexers.text.templates import line_key
from tailrecall_indexers.text.traits import Trait

__all__ = [
    "CLOSE",
    "FILE_MENTION",
    "LATIN",
    "OPEN",
    "RECEIPT",
    "SENTENCE",
    "Clarity",
    "EventKind",
    "Failure",
    "Files",
    "Redactor",
    "Span",
    "Trait",
    "Words",
    "cautions",
    "command_of",
    "command_span",
    "constrains",
    "cut",
    "failure_of",
    "files_of",
    "framed",
    "has_failed",
    "highlights",
    "injections_in",
    "is_shell",
    "is_suspect",
    "is_typed",
    "line_key",
    "looks_like_injection",
    "marker",
    "only_looks",
    "quoted_refs",
    "rule_in",
    "sentences",
    "simple_commands",
    "states_a_rule",
    "stems",
    "terms",
    "without_packs",
    "words_of",
]
