"""The course. A lesson is one declaration; the order below is the order of teaching."""

from saddlewalk.lessons import first_order, noise, curvature, adaptive, judging, networks  # noqa: F401, I001
from saddlewalk.lessons.declare import LESSONS, Lesson, Part, Verdict

__all__ = ["LESSONS", "Lesson", "Part", "Verdict"]
