"""Rewrite the README's findings from the committed reports, so that no figure in them is typed."""

import re
from pathlib import Path

import pandas as pd

ROOT = Path(__file__).resolve().parents[1]
SECTION = re.compile(r"(?s)(?<=## What we found\n\n).*?(?=\n\n)")


def table(report, name, *index):
    """A report's saved table, indexed by the columns named in `index`."""
    found = pd.read_csv(ROOT / "reports" / report / "tables" / f"{name}.csv", keep_default_na=False)
    if not index:
        return found
    return found.set_index(list(index)).sort_index(kind="stable")


def glaucoma():
    replicated = table("glaucoma", "verdicts").query("claim == 'A1'")["verdict"] == "supported"
    could_be_best = table("glaucoma", "contenders")["could be the best"]
    return (
        "**[Glaucoma](reports/glaucoma/01_glaucoma_bootstrap.ipynb), on the paper's own data.** "
        f"{replicated.sum()} of the {len(replicated)} error rates replicate. For new patients, any "
        f"of {could_be_best.sum()} methods could be the best."
    )


def in_both_cohorts(claim):
    paquid = table("mci_paquid", "verdicts", "claim", "method")["verdict"][claim, ""]
    adrc = table("mci_adrc", "verdicts", "claim", "method")["verdict"][claim, ""]
    return f"{paquid} in both" if paquid == adrc else f"{paquid} in PAQUID and {adrc} in the ADRC"


def dementia():
    alike = in_both_cohorts("M1")
    unequal = in_both_cohorts("M3")
    auc = table("mci_paquid", "baselines", "method")["estimate"]
    ten = auc.drop(["age_alone", "best_test", "age_and_tests"])
    return (
        "**[Dementia](reports/mci_paquid/02_mci_cross_validation.ipynb), on two other cohorts.** "
        f"The paper's finding of equal accuracy is {alike}. Its finding of unequal sensitivity is "
        f"{unequal}, largely as an effect of cut-offs. In the larger cohort age alone has an AUC "
        f"of {auc['age_alone']:.2f}, and the ten methods, which do not see age, have "
        f"{ten.min():.2f} to {ten.max():.2f}."
    )


def many_tables():
    answer = table("many_tables", "answer")["sentence"][0]
    return f"**[Other clinical tables](reports/many_tables/05_many_tables.ipynb).** {answer}"


def follow_up():
    dropping, _, methods = table("follow_up", "answer")["sentence"]
    return f"**[Follow-up](reports/follow_up/06_follow_up.ipynb).** {dropping} {methods}"


def tests():
    level = table("calibration", "level", "plan", "test")["mean"]["Bootstrap"]
    return (
        "**[The tests](reports/calibration/04_test_calibration.ipynb).** In simulation, Wilcoxon's "
        f"test on bootstrap samples calls two equal classifiers different {level['Wilcoxon']:.0%} "
        f"of the time, and [ours](docs/inference.md) {level['Influence']:.1%}. Ours is weak where "
        "a few cases set a method's cut-off."
    )


def refreshed(readme):
    """The README's text, with today's findings in place of those that it has."""
    findings = [glaucoma(), dementia(), many_tables(), follow_up(), tests()]
    bullets = "\n".join(f"- {finding}" for finding in findings)
    return SECTION.sub(lambda _: bullets, readme)  # A function, so that a backslash stays as it is.


if __name__ == "__main__":
    path = ROOT / "README.md"
    path.write_bytes(refreshed(path.read_text("utf-8")).encode())
