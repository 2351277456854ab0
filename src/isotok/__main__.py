"""`python -m isotok`."""

import sys

from isotok.cli import main

if __name__ == "__main__":
    sys.exit(main())
