"""The `vulngate` command."""

import signal
import sys

from vulngate import _native


def main() -> None:
    # Python's own handler would not run until the command had finished.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.main(["vulngate", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
