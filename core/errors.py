"""The one error that users see."""


class UserError(Exception):
    """Something a user can put right: what is wrong, and what to do next. Both are plain sentences."""

    def __init__(self, headline: str, advice: str = "") -> None:
        super().__init__(f"{headline} {advice}".strip())
        self.headline = headline
        self.advice = advice
