"""How the first release's own-data notebook reads its table and looks for leaks."""

from pathlib import Path
from typing import Any

from ..data.study import MOST_PREDICTORS, Study
from ..report.screening.first_table import file_for_report, study_for_report
from ..report.screening.leaks import find_leaks


def read_for_report(file: str | Path, outcome: str, positive: Any, **options: Any) -> Study:
    """`read_study` within the report's limits. An empty option counts as not given."""
    table = file_for_report(file, outcome, **options)
    study = study_for_report(table, outcome, positive, **options)
    if study.is_wide:
        raise ValueError(
            f"The table has {study.n_columns:,} predictors, and this notebook's methods suit "
            f"{MOST_PREDICTORS}. Today's 03_own_data notebook takes wide tables."
        )
    return study


def leak_warnings(study: Study) -> list[str]:
    """The text of each of `find_leaks`."""
    return [leak.text for leak in find_leaks(study)]
