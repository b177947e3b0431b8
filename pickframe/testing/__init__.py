"""Testing interaction: act on nodes by name, step instead of sleeping, and be told why something failed."""

from pickframe.app.logged_hits import ReplayMismatch

from .driver import Driver
from .pictures import assert_picture
from .rules import RuleChecker

__all__ = ["Driver", "ReplayMismatch", "RuleChecker", "assert_picture"]
