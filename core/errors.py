"""Defines the one error that users see."""


class UserError(Exception):
    """A user can put this error right. It says what is wrong and what to do, in plain sentences."""

    def __init__(self, headline: str, advice: str = "") -> None:
        super().__init__(f"{headline} {advice}".strip())
        self.headline = headline
        self.advice = advice
