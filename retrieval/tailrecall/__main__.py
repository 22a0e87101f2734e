"""The `tailrecall` command."""

import sys


def main() -> int:
    argv = sys.argv[1:]
    command = argv[2:3] if argv[:1] == ["--store"] else [w for w in argv if w[:8] != "--store="][:1]
    if command == ["hook"] and not {"-h", "--help"} & set(argv):
        from tailrecall.hosts import hook

        hook.run(argv)
    from tailrecall.cli.main import run

    return run(argv)


if __name__ == "__main__":
    sys.exit(main())
