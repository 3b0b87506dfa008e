"""The items of TRIPOD+AI (Collins et al. 2024), in our words, each with its place in the report."""

import re
from collections.abc import Mapping

import pandas as pd

CAPTION = "The items of TRIPOD+AI (Collins et al., BMJ 2024;385:e078378), in brief."

# Number | subject | the report's section, if it has one | what the authors must add there
_ITEMS = """
1 | Title: kind of study, population, outcome | |
2 | Abstract | conclusion | aims, design and setting
3a | Clinical context, and existing models | |
3b | Who the model is for, and who will use it | |
3c | Known health inequalities | |
4 | Objectives | |
5a | Where the data come from | |
5b | Dates of recruitment and follow-up | |
6a | Setting and centres | |
6b | Who was eligible | |
6c | Treatments received | |
7 | Cleaning and checking the data | patients | what was done before this file
8a | The outcome, and when it is judged | manuscript | its clinical definition
8b | Who judged the outcome | |
8c | Blinding of that judgement | |
9a | How candidate predictors were chosen | |
9b | The predictors, and when each is measured | patients | definitions and timing
9c | Who measured the predictors | |
10 | Sample size | limits | how the size came about
11 | Missing values | manuscript | why any data were omitted
12a | How the data were split | manuscript | why in this way
12b | Handling of predictors | manuscript |
12c | Methods, tuning and internal validation | manuscript | why these methods
12d | Handling of differences between centres | centres |
12e | Measures of performance | manuscript | why these measures
12f | Updating after validation | updating |
12g | How risks were computed in validation | external |
13 | Class imbalance | manuscript |
14 | Fairness | groups | why these groups
15 | What the model gives, and any threshold | threshold | why this threshold
16 | How the validation setting differs | |
17 | Ethical approval and consent | |
18a | Funding | |
18b | Conflicts of interest | |
18c | Protocol | |
18d | Registration | |
18e | Sharing of data | |
18f | Sharing of code | manuscript | where this notebook is kept
19 | Involvement of patients and the public | |
20a | Flow of patients | patients | those lost before this file, and any follow-up that is not shown
20b | Their characteristics | patients | dates, treatments, follow-up, and how groups differ
20c | Validation patients beside the others | external | any differences in setting
21 | Patients and cases in each analysis | patients | the numbers in tuning and in each resample
22 | The full model | model | where it can be had
23a | Performance, with intervals | comparison | the same in each key subgroup
23b | Performance in each centre | centres |
24 | Results of updating | updating |
25 | Interpretation | conclusion | its fairness, and its place beside the aims and other studies
26 | Limitations | limits | those of the design and data
27a | Use with poor or missing inputs | model | a policy for flagged rows
27b | What users must do and know | |
27c | Next steps | |
"""


def checklist(places: Mapping[str, str]) -> pd.DataFrame:
    """Where the report covers each item, and what is left to the authors.

    Parameters
    ----------
    places : mapping
        The title of each section, or part of one, that this report has, by its name in the items.

    Returns
    -------
    DataFrame
        A row for each item, with the columns `item`, `subject` and `where`.
    """
    rows = []
    for line in _ITEMS.strip().splitlines():
        number, subject, section, to_add = re.split(r" *\| *", line)
        if not section:
            where = "To be written by the authors."
        elif section not in places:
            where = "Not done in this report."
        elif to_add:
            where = f"In part: see “{places[section]}”. The authors should add: {to_add}."
        else:
            where = f"See “{places[section]}”."
        rows.append((number, subject, where))
    return pd.DataFrame(rows, columns=["item", "subject", "where"])
