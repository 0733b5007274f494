"""A project as one HTML page that needs nothing else and prints well."""

from core.files.report.page import write_report

__all__ = ["write_report"]
