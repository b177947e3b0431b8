"""The page that `pickframe replay --report` writes."""

from .page import Outcome, Verdict, require_writable, write_report
from .timeline import Story

__all__ = ["Outcome", "Story", "Verdict", "require_writable", "write_report"]
