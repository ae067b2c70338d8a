"""`python -m cogarch` is the `cogarch` command."""

import sys

from cogarch.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
