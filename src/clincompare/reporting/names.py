"""What readers call each method."""

LABELS = {
    "lda": "LDA",
    "slda": "Stabilised LDA",
    "pda": "Penalised DA",
    "qda": "QDA",
    "fda_mars1": "FDA/MARS (degree 1)",
    "fda_mars2": "FDA/MARS (degree 2)",
    "mda": "Mixture DA",
    "logistic": "Logistic regression",
    "ridge_logistic": "Ridge logistic regression",
    "mlp": "Multilayer perceptron",
    "rbf": "RBF network",
    "svm": "Support vector machine",
    "knn": "k nearest neighbours",
    "lvq": "Learning vector quantisation",
    "rpart": "Tree (RPART)",
    "cart": "CART",
    "chaid": "CHAID",
    "quest": "QUEST",
    "bagging": "Bagging",
    "random_forest": "Random forest",
    "bundling_lda": "Bundling (LDA)",
    "bundling_slda": "Bundling (sLDA)",
    "bundling_ld": "Bundling (LD)",
    "bundling_all": "Bundling (LD, sLDA, 5-NN, 10-NN)",
    "majority": "Majority rule",
    "existing_score": "The existing score",
    "age_alone": "Age alone",
    "best_test": "The best single test",
    "age_and_tests": "Age and all the tests",
    "naive_bayes": "Naive Bayes",
    "knn5": "5 nearest neighbours",
    "tuned_knn": "Tuned nearest neighbours",
    "small_forest": "Small random forest",
    "lda_equal_priors": "LDA with equal priors",
}


def label(key: str) -> str:
    """A method's full name; a key that is in no roster stands for itself."""
    return LABELS.get(key, str(key))
