"""What the process that forks the tests' services and writers has loaded."""

import helpers  # noqa: F401
import tailrecall.cli.main
import tailrecall.service.app
import tailrecall_indexers.ledger.upgrading  # noqa: F401

tailrecall.count_tokens("")
