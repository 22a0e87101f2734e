"""The `tailrecall` command."""

import sys


def main() -> int:
    argv = sys.argv[1:]
    command = argv[2:3] if argv[:1] == ["--store"] else [w for w in argv if w[:8] != "--store="][:1]
    if command == ["hook"] and not {"-h", "--help"} & set(argv):
        from tailrecall.hosts import hook

        hook.run(argv)
    import gc

    # Imports and logs make many objects and few cycles, so Python's default collects far too often.
    gc.set_threshold(1_000_000)
    from tailrecall.cli.main import run

    status = run(argv)
    gc.freeze()  # spares the collections at exit
    return status


if __name__ == "__main__":
    sys.exit(main())
