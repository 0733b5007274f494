"""The verdict on a model. It takes trial fits, so the window asks its worker for it."""

from core.analysis.coach.verdicts import Review
from core.engine.problem import Problem


def review_model(problem: Problem) -> Review:
    return Review((), ())
