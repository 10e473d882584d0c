"""The two ways a comparison can fail to give a number."""

from enum import StrEnum


class InputError(ValueError):
    """The input is malformed. The message names the cause and the remedy."""


class Reason(StrEnum):
    """Why a score is undefined."""

    CONSTANT = "constant"
    TOO_FEW_SAMPLES = "too_few_samples"
    ZERO_SELF_HSIC = "zero_self_hsic"


_EXPLANATIONS = {
    Reason.CONSTANT: "all rows of {side} are equal, so centring leaves zeros and the score is 0/0",
    Reason.TOO_FEW_SAMPLES: (
        "there are too few rows in {side}: the score needs 2 samples, or 4 when debiased"
    ),
    Reason.ZERO_SELF_HSIC: (
        "debiasing leaves only zeros in the Gram matrix of {side}, so the score is 0/0"
    ),
}


class UndefinedError(ValueError):
    """The input is well formed, but the score does not exist for it.

    `reason` says why, and `side` says where: "X", "Y" or "X and Y".
    """

    def __init__(self, reason: Reason, side: str) -> None:
        super().__init__(reason, side)
        self.reason = reason
        self.side = side

    @classmethod
    def check(cls, reason: Reason, in_x: object, in_y: object) -> None:
        """Raise it for whichever sides have the fault."""
        if in_x or in_y:
            raise cls(reason, "X and Y" if in_x and in_y else "X" if in_x else "Y")

    @property
    def explanation(self) -> str:
        """The cause as a clause that can follow "undefined, because"."""
        return _EXPLANATIONS[self.reason].format(side=self.side)

    def __str__(self) -> str:
        return f"The score is undefined ({self.reason}): {self.explanation}."
