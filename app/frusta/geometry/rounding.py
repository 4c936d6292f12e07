"""Numbers cut to the digits that mean something."""


def significant(value: float, digits: int) -> float:
    """The nearest number with that many significant decimal digits."""
    return float(f"{value:.{digits}g}")
