"""The `eigencut` command."""

import signal
import sys

from ._native import run


def main() -> int:
    # Python's own handler would only act once the command had finished.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return run(sys.argv)


if __name__ == "__main__":
    sys.exit(main())
