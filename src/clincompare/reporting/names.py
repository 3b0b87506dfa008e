"""What readers call each method."""

from ..design.methods import METHODS

# What the studies and the report set beside the built-in methods.
_COMPARATORS = {
    "majority": "Majority rule",
    "existing_score": "The existing score",
    "formula": "The stated regression",
    "validated": "The model",
    "left_alone": "Left alone",
    "new_intercept": "A new intercept",
    "new_slope": "A new intercept and slope",
    "refitted": "Refitted",
    "age_alone": "Age alone",
    "best_test": "The best single test",
    "age_and_tests": "Age and all the tests",
    "naive_bayes": "Naive Bayes",
    "knn5": "5 nearest neighbours",
    "tuned_knn": "Tuned nearest neighbours",
    "small_forest": "Small random forest",
    "lda_equal_priors": "LDA with equal priors",
}
LABELS = {key: method.label for key, method in METHODS.items()} | _COMPARATORS


def label(key: str) -> str:
    """A method's full name; a key that is in no roster stands for itself."""
    return LABELS.get(key, str(key))


def spelt_out(key: str) -> str:
    """A method as it stands in a manuscript's sentence."""
    if key in METHODS and METHODS[key].in_prose:
        return METHODS[key].in_prose
    name = label(key)
    keeps_its_case = name == key or name[:2].isupper()
    return name if keeps_its_case else name[0].lower() + name[1:]
