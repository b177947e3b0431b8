"""The page that `pickframe replay --report` writes."""

from .page import Verdict, require_writable, write_report
from .timeline import Story

__all__ = ["Story", "Verdict", "require_writable", "write_report"]
