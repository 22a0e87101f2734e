"""What `tailrecall_eval` needs beside the names that `tailrecall` exports.

The two are released together, so unlike those names, these may change.
"""

from tailrecall.base.checks import explain
from tailrecall.base.endpoints import strict
from tailrecall.base.locations import store_folder, store_url
from tailrecall.base.settings import load_settings, save_settings
from tailrecall.cli.command import open_memory, show, warn
from tailrecall.harness.inner import compactions, observed
from tailrecall.harness.withheld import Withheld, has_ledger
from tailrecall.hosts.installed import all_host_logs
from tailrecall.hosts.moments import MOST_TOKENS, Moments
from tailrecall.notes.likeness import Wording
from tailrecall.notes.wording import sentences_in
from tailrecall.search.dedup import without_gutter
from tailrecall.search.scorer import FEATURES
from tailrecall_indexers.core import cache_folder, clock_at, event_to_json, hash64
from tailrecall_indexers.index import harness_vectors
from tailrecall_indexers.logs import logs_under

__all__ = [
    "FEATURES",
    "MOST_TOKENS",
    "Moments",
    "Withheld",
    "Wording",
    "all_host_logs",
    "cache_folder",
    "clock_at",
    "compactions",
    "event_to_json",
    "explain",
    "harness_vectors",
    "has_ledger",
    "hash64",
    "load_settings",
    "logs_under",
    "observed",
    "open_memory",
    "save_settings",
    "sentences_in",
    "show",
    "store_folder",
    "store_url",
    "strict",
    "warn",
    "without_gutter",
]
