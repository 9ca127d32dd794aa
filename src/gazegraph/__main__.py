"""``python -m gazegraph``."""

import sys

from gazegraph.cli import main

sys.exit(main())
