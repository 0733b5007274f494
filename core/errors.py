"""Defines the one error that users see."""

from core.words import join_sentences


class UserError(Exception):
    """This is an error that a user can put right. It says what is wrong and what to do."""

    def __init__(self, headline: str, advice: str = "") -> None:
        super().__init__(join_sentences([headline, advice]))
        self.headline = headline
        self.advice = advice
