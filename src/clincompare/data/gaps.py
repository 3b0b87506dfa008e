"""The ways to fill a gap, by name. They stand apart so that options load no statistics."""

MEDIAN = "median"
WAYS = (MEDIAN, "median-indicators", "model", "model-indicators")
FEWEST_GAPS = 5  # An indicator of fewer would be fitted to a few patients' outcomes.


def is_by_model(way: str) -> bool:
    """Whether a gap gets what the row's other values predict."""
    return way.startswith("model")


def has_indicators(way: str) -> bool:
    """Whether a method is also told which values were missing."""
    return way.endswith("indicators")
