"""Testing interaction: act on nodes by name, step instead of sleeping, and be told why something failed."""

from pickframe.app.logged_hits import ReplayMismatch

from .driver import Driver
from .monkey_testing import MonkeyFailure, monkey
from .pictures import assert_picture
from .rules import RuleChecker
from .steps import Step
from .target_audit import Finding, audit

__all__ = [
    "Driver",
    "Finding",
    "MonkeyFailure",
    "ReplayMismatch",
    "RuleChecker",
    "Step",
    "assert_picture",
    "audit",
    "monkey",
]
