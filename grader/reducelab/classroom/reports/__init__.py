"""Everything that `grade` leaves for people. It is made afresh from the store on every run."""

from reducelab.classroom.reports.writing import Summary, write_reports

__all__ = ["Summary", "write_reports"]
