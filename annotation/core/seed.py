"""The seed of a sample or a split."""

from annotation.core.errors import BadInput

# What a reader of JSON keeps exactly.
LARGEST = 2**53 - 1


def check_seed(seed: int) -> None:
    if abs(seed) > LARGEST:
        raise BadInput("The seed is too large. Give a whole number of at most 15 digits.")
