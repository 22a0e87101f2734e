"""What can be told from a text alone: passages, terms, highlights, secrets and injections."""

from tailrecall_indexers.text.analysis import TERMINAL_CODE, terms, vocabulary
from tailrecall_indexers.text.commands import (
    command_of,
    command_span,
    is_shell,
    moves_in,
    only_looks,
    simple_commands,
)
from tailrecall_indexers.text.failures import Clarity, Failure, failure_of, has_failed, was_refused
from tailrecall_indexers.text.file_warnings import FILE_MENTION, cautions
from tailrecall_indexers.text.frame import (
    CLOSE,
    OPEN,
    RECEIPT,
    RULES,
    framed,
    quoted_refs,
    sentence_checks,
    without_packs,
)
from tailrecall_indexers.text.guards import silences_a_check, turns_guard_off
from tailrecall_indexers.text.highlighting import embedded_texts, highlights, occasion_of
from tailrecall_indexers.text.kinds import EventKind
from tailrecall_indexers.text.languages import LATIN, marker, stems, words_of
from tailrecall_indexers.text.narration import (
    announces_more,
    without_last_heading,
    without_narration,
)
from tailrecall_indexers.text.operations import Files, files_of
from tailrecall_indexers.text.passages import Cue, cut
from tailrecall_indexers.text.permissions import permits_once
from tailrecall_indexers.text.quarantine import injections_in, is_suspect, looks_like_injection
from tailrecall_indexers.text.redaction.redactor import Redactor
from tailrecall_indexers.text.rules import constrains, is_typed, rule_in, states_a_rule
from tailrecall_indexers.text.shell import Words
from tailrecall_indexers.text.spans import SENTENCE, Span, blocks, both_ends, sentence_spans
from tailrecall_indexers.text.stopwords import CHORE_WORDS, EVERYDAY, FILLER, STOPWORDS
from tailrecall_indexers.text.templates import line_key
from tailrecall_indexers.text.traits import Trait

__all__ = [
    "CHORE_WORDS",
    "CLOSE",
    "EVERYDAY",
    "FILE_MENTION",
    "FILLER",
    "LATIN",
    "OPEN",
    "RECEIPT",
    "RULES",
    "SENTENCE",
    "STOPWORDS",
    "TERMINAL_CODE",
    "Clarity",
    "Cue",
    "EventKind",
    "Failure",
    "Files",
    "Redactor",
    "Span",
    "Trait",
    "Words",
    "announces_more",
    "blocks",
    "both_ends",
    "cautions",
    "command_of",
    "command_span",
    "constrains",
    "cut",
    "embedded_texts",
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
    "moves_in",
    "occasion_of",
    "only_looks",
    "permits_once",
    "quoted_refs",
    "rule_in",
    "sentence_checks",
    "sentence_spans",
    "silences_a_check",
    "simple_commands",
    "states_a_rule",
    "stems",
    "terms",
    "turns_guard_off",
    "vocabulary",
    "was_refused",
    "without_last_heading",
    "without_narration",
    "without_packs",
    "words_of",
]
