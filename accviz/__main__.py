"""Run the command line, as `accviz` or `python -m accviz`."""

import sys

INTERRUPTED = 130  # as a shell reports Ctrl-C


def main() -> int:
    """Run the command. Ctrl-C ends it in one line, also while pandas is still being imported."""
    try:
        from accviz import _cli

        return _cli.main()
    except KeyboardInterrupt:
        sys.stderr.write("accviz: interrupted\n")
        return INTERRUPTED


if __name__ == "__main__":
    sys.exit(main())
