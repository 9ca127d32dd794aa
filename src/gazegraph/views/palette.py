"""The colours of reports and their pictures."""

BLUE, ORANGE, GREY, INK = "#0072b2", "#d55e00", "#9aa4af", "#1d2733"
SERIES = BLUE, ORANGE, "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7a5195", "#6b6b00"
"""The first six are Okabe and Ito's, which people with colour blindness tell apart too."""


def bgr(colour: str) -> tuple[int, ...]:
    """Return ``#rrggbb`` as OpenCV takes it."""
    return tuple(bytes.fromhex(colour[1:])[::-1])
