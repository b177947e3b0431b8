"""`python -m pickframe` is the `pickframe` command."""

import sys

from .cli import main

sys.exit(main())
