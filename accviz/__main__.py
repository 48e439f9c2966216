"""Run the command line, as `python -m accviz`."""

import sys

from accviz._cli import main

if __name__ == "__main__":
    sys.exit(main())
