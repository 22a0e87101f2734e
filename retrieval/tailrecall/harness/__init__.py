"""What `tailrecall_eval` needs beside the names that `tailrecall` exports.

The two are released together, so unlike those names, these may change.
"""

from tailrecall.base.checks import explain
from tailrecall.base.locations import store_folder, store_url
from tailrecall.base.settings import load_settings, save_settings
from tailrecall.base.weights import FAMILIES, OUTCOME_FAMILIES, Gate, Weights
from tailrecall.cli.command import show, warn
from tailrecall.harness.excerpts import measured_excerpts, measured_files
from tailrecall.harness.withheld import Withheld, has_ledger
from tailrecall.hosts.installed import all_host_logs
from tailrecall.search.dedup import without_gutter
from tailrecall.search.gate import JUDGED, relevance
from tailrecall_indexers.core import cache_folder, hash64
from tailrecall_indexers.index import Array, harness_vectors
from tailrecall_indexers.logs import logs_under

__all__ = [
    "FAMILIES",
    "JUDGED",
    "OUTCOME_FAMILIES",
    "Array",
    "Gate",
    "Weights",
    "Withheld",
    "all_host_logs",
    "cache_folder",
    "explain",
    "harness_vectors",
    "has_ledger",
    "hash64",
    "load_settings",
    "logs_under",
    "measured_excerpts",
    "measured_files",
    "relevance",
    "save_settings",
    "show",
    "store_folder",
    "store_url",
    "warn",
    "without_gutter",
]
