"""The checklist claims no more than the report covers."""

import pandas as pd

from clincompare.report.prose import tripod


def test_checklist_items_that_ask_for_more_are_not_marked_as_covered():
    sections = ["manuscript", "patients", "comparison", "conclusion"]
    items = tripod.checklist(dict(zip(sections, sections, strict=True))).set_index("item")["where"]
    assert pd.Series(items[["11", "21", "23a", "25"]]).str.startswith("In part").all()
