"""What is asked of an own-data report. Each option of `compare` is declared here, and only here.

The flags and the checks follow from these declarations as they stand. `make readme` writes the
manual's tables and the notebook's parameters from them. An option that has the name of a parameter
of `read_study` is passed to it.

This module loads no statistics until a value needs them, so that a faulty file is refused at once.
"""

from dataclasses import dataclass
from typing import Any

from .._checks import option, require_known
from ..data.gaps import AUTO, WAYS
from ..data.outcome import require_prevalence
from ..data.reading.chosen_labels import selection_asked
from .options import Declared, declare, options_of

# The headings under which the options are shown.
TABLE = "The table"
CLASSES = "More than two labels"
FOLLOW_UP = "Follow-up"
COLUMNS = "The columns"
WORDS = "Names and title"
FILE_FORMAT = "The file's format"
DECISION = "Choosing a method"
COMPARISON = "The comparison"
FURTHER = "Further questions"
SECOND_TABLE = "A second table"

RANKINGS = ("auc", "brier", "log_loss", "net_benefit", "error", "accuracy", "balanced_accuracy")
RANKINGS_OF_CLASSES = ("log_loss", "auc", "brier", "error", "accuracy")
# These options are of one risk, and several classes have more.
ONLY_FOR_TWO_CLASSES = ("prevalence", "validate_prevalence", "time", "formula", "score")

Words = tuple[str, ...]


def _require_threshold(threshold: Any) -> None:
    from ..evaluation.metrics import require_threshold

    require_threshold(threshold)


def _require_margin(margin: Any) -> None:
    from ..evaluation.decisions import require_margin

    require_margin(margin)


def _require_horizon(horizon: Any) -> None:
    from ..data.follow_up import require_horizon

    require_horizon(horizon)


def _require_formula(text: Any) -> None:
    from ..design.regression.parsing import effects

    effects(text)


def _needs_threshold(metric: str) -> bool:
    from ..evaluation.metrics import named

    return named(metric).takes_threshold


@dataclass(frozen=True, kw_only=True)
class Request(Declared):
    """The options of one report, checked as far as they can be without the table.

    Where the work runs and where the report goes change no result, and are not part of it.
    `OPTIONS` describes the fields, and docs/options.md lists them.

    Examples
    --------
    >>> request = Request(file="patients.csv", outcome="dx", positive="ill", drop=["site"])
    >>> request.drop, request.metric, request.threshold
    (('site',), 'auc', None)
    """

    file: str = declare(
        "",
        TABLE,
        "CSV, TSV, text, Excel, SPSS or Stata",
        metavar="FILE",
        required=True,
        positional=True,
        is_path=True,
    )
    outcome: str = declare(
        "Class",
        TABLE,
        "the column with the classes, or with how follow-up ended",
        metavar="COL",
        required=True,
    )
    positive: str | int | Words = declare(
        "glaucoma",
        TABLE,
        "the class to detect, or the event",
        metavar="LABEL",
        detail="You must always name it, since the program never guesses. Repeat the option to "
        "merge several labels into one class.",
        required=True,
        repeats=True,
        unless="classes",
        title="Class to detect",
    )
    patient: str = declare(
        "",
        TABLE,
        "the column that says which rows are of one patient",
        metavar="COL",
        detail="**Give it whenever a patient can have several rows**, or the results will be too "
        "good.",
        title="Patient id",
    )
    prevalence: float | None = declare(
        None,
        TABLE,
        "for a case-control sample, the population's share of cases",
        metavar="P",
        detail="Give it as a fraction, such as 0.05. See [Case-control samples](case-control.md).",
        check=require_prevalence,
    )

    negative: Words = declare(
        (),
        CLASSES,
        "a label to compare the positive ones with",
        metavar="LABEL",
        detail="You can repeat the option. Rows with a label that is neither positive nor negative "
        "are left out. See [Several classes](classes.md).",
        repeats=True,
        title="Compare with",
    )
    classes: Words = declare(
        (),
        CLASSES,
        "the classes to predict, if you want a risk for each of several",
        metavar="LABEL",
        title="Several classes",
    )
    ordered: bool = declare(
        False, CLASSES, "the classes are grades, listed from the mildest", title="Grades"
    )

    time: Words = declare(
        (),
        FOLLOW_UP,
        "the column of follow-up times, or those of the start and the end",
        metavar="COL",
        detail="**Give it whenever patients were followed for different lengths of time.** See "
        "[Follow-up](follow-up.md).",
        title="Follow-up time",
    )
    horizon: float | None = declare(
        None,
        FOLLOW_UP,
        "the time by which the risk is meant, in years if the times are dates",
        metavar="T",
        detail="If the times are numbers, give the horizon in the same unit.",
        check=_require_horizon,
    )
    competing: Words = declare(
        (), FOLLOW_UP, "labels of events that rule the event out, as death does", metavar="LABEL"
    )
    censored: Words = declare(
        (),
        FOLLOW_UP,
        "labels that say that follow-up only stopped",
        metavar="LABEL",
        detail="You can omit this option if the outcome has only one label besides the event.",
    )

    use: Words = declare(
        (),
        COLUMNS,
        "the predictors to use, if not all the columns",
        metavar="COL",
        title="Predictors",
    )
    drop: Words = declare((), COLUMNS, "columns to leave out", metavar="COL", title="Leave it out")
    categories: Words = declare(
        (),
        COLUMNS,
        "columns whose numbers stand for categories",
        metavar="COL",
        title="Read it as categories",
    )
    missing: Words = declare(
        (),
        COLUMNS,
        "codes for a gap, in every column or in one",
        metavar="CODE",
        examples=("999", "smoker=9"),
        title="Codes for a gap",
    )
    trust: Words = declare(
        (),
        COLUMNS,
        "columns that you have checked, and that need no warning",
        metavar="COL",
        detail="These columns are never left out as ids or dates, and their values may differ "
        "widely in a second table. See [Dealing with a warning](warnings.md).",
        title="I have checked it",
    )

    labels: str = declare(
        "",
        WORDS,
        "a table of names, units and levels for the columns",
        metavar="FILE",
        detail="See [Your own words](own-data.md#your-own-words).",
        is_path=True,
    )
    title: str = declare("", WORDS, "the report's title", metavar="TEXT")

    sheet: str | int = declare(
        "",
        FILE_FORMAT,
        "a workbook's sheet, by name",
        metavar="NAME",
        detail="You need this option only if a message asks for it.",
    )
    encoding: str = declare(
        "", FILE_FORMAT, "the encoding, if letters look wrong", metavar="NAME", examples=("cp1250",)
    )
    decimal: str = declare(
        "",
        FILE_FORMAT,
        'the decimal mark, "." or ",", if a message asks',
        metavar="MARK",
        title="Decimal mark",
    )

    metric: str = declare(
        AUTO,
        DECISION,
        "the measure that ranks the methods",
        metavar="NAME",
        choices=(AUTO, *RANKINGS, "rps"),
        noun="metric to rank by",
        detail="`auto` means the AUC for two classes, the log loss for several classes, and the "
        "ranked probability score (`rps`) for grades.",
    )
    threshold: float | None = declare(
        None,
        DECISION,
        "the risk at which you would act",
        metavar="RISK",
        examples=("0.2",),
        detail="A patient whose risk is at least this high counts as positive when the net "
        "benefit, error, accuracy and balanced accuracy are computed. Ranking by net benefit needs "
        "a threshold. If you rank by error, accuracy or balanced accuracy and give no threshold, "
        "each method classifies the patients by its own cut-off.",
        check=_require_threshold,
    )
    margin: float = declare(
        0.02,
        DECISION,
        "the largest difference between methods that would not matter",
        metavar="GAP",
        detail="The margin is on the scale of the metric. The default suits the AUC and the error, "
        "but is too large for the Brier score.",
        check=_require_margin,
    )
    recommend: str = declare(
        "",
        DECISION,
        "the key of a method to recommend, in place of the report's choice",
        metavar="KEY",
        detail="See [how the report chooses](report.md#the-conclusion).",
    )

    roster: str = declare(
        "default",
        COMPARISON,
        "the set of methods",
        metavar="NAME",
        choices=("default", "adler", "maroco", "modern"),
        detail="`modern` has 4 methods, including splines and boosting. `adler` and `maroco` are "
        "the 18 and the 10 methods of the two papers, and take much longer to run. With follow-up, "
        "the default set includes Cox regression, and the papers' methods cannot be used if anyone "
        "is censored before the horizon. Several classes and wide tables have default sets of "
        "their own.",
    )
    methods: str | Words = declare(
        "all",
        COMPARISON,
        "the keys of the methods to compare",
        metavar="KEY",
        examples=("lda,svm",),
        detail="[Methods](methods.md) lists the keys.",
    )
    model: str = declare(
        "",
        COMPARISON,
        "a classifier of your own, whose file is run",
        metavar="FILE.py:NAME",
        examples=("mine.py:forest",),
        detail="See [Comparing with a classifier of your own]"
        "(further-questions.md#comparing-with-a-classifier-of-your-own).",
        is_path=True,
    )
    formula: str = declare(
        "",
        COMPARISON,
        "a regression of your own",
        metavar="TEXT",
        examples=("spline(age) + sex * stage",),
        detail="The report then describes and saves this regression. See "
        "[Your own regression](regression.md).",
        check=_require_formula,
    )
    impute: str = declare(
        AUTO,
        COMPARISON,
        "how gaps are filled",
        metavar="NAME",
        choices=(AUTO, *WAYS),
        noun="way to impute",
        detail="[Missing values](gaps.md#for-the-predictions) explains each rule.",
    )
    protocol: str = declare(
        "bootstrap",
        COMPARISON,
        "how the rows are resampled",
        metavar="NAME",
        choices=("bootstrap", "cross-validation"),
    )
    n_samples: int = declare(100, COMPARISON, "bootstrap samples", metavar="N", flag_name="samples")
    n_folds: int = declare(5, COMPARISON, "cross-validation folds", metavar="N", flag_name="folds")
    n_repeats: int = declare(
        10, COMPARISON, "cross-validation repeats", metavar="N", flag_name="repeats"
    )
    seed: int = declare(0, COMPARISON, "the random seed, any whole number from 0", metavar="N")

    baseline: Words = declare(
        (),
        FURTHER,
        "established predictors, to see what the others add",
        metavar="COL",
        detail="See [Added value](further-questions.md#do-the-new-predictors-add-anything).",
    )
    score: str = declare(
        "",
        FURTHER,
        "a column with an existing clinical score, to compare as it is",
        metavar="COL",
        detail="See [Existing scores](further-questions.md#comparing-with-an-existing-score).",
    )
    centre: str = declare(
        "",
        FURTHER,
        "a column of centres, each to be left out in turn",
        metavar="COL",
        detail="See [Centres](further-questions.md#does-the-model-work-in-another-centre).",
    )
    subgroups: Words = declare(
        (),
        FURTHER,
        "columns that define subgroups in which to judge the model",
        metavar="COL",
        detail="See [Subgroups](further-questions.md#does-it-work-in-each-subgroup).",
    )

    validate: str = declare(
        "",
        SECOND_TABLE,
        "another file, to test the final models on",
        metavar="FILE",
        detail="See [Validating and updating](validation.md).",
        is_path=True,
        title="Second table",
    )
    validate_prevalence: float | None = declare(
        None,
        SECOND_TABLE,
        "the prevalence for the second table, if it is a case-control sample",
        metavar="P",
        check=require_prevalence,
    )
    validate_sheet: str | int = declare(
        "", SECOND_TABLE, "the second table's sheet", metavar="NAME"
    )
    validate_encoding: str = declare(
        "", SECOND_TABLE, "the second table's encoding, if it differs", metavar="NAME"
    )
    validate_decimal: str = declare(
        "", SECOND_TABLE, "the second table's decimal mark, if a message asks", metavar="MARK"
    )
    relabel: Words = declare(
        (),
        SECOND_TABLE,
        "new labels, each paired with one of the training table's",
        metavar="NEW=OLD",
        examples=("Y=yes", "smoker:Y=yes"),
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        self._settle_classes()
        if self.metric == AUTO:
            of_classes = "rps" if self.ordered else "log_loss"
            self._settle(metric=of_classes if self.classes else "auc")
        elif self.classes and self.metric not in (*RANKINGS_OF_CLASSES, "rps"):
            require_known("metric to rank several classes by", self.metric, RANKINGS_OF_CLASSES)
        elif self.metric == "rps" and not self.ordered:
            raise ValueError(f"Ranking by rps needs over two grades, and {option('ordered')}.")
        elif self.threshold is None and self.metric != "auc" and _needs_threshold(self.metric):
            raise ValueError(f"Ranking by {self.metric} needs {option('threshold')}.")

    def _settle_classes(self) -> None:
        """Two classes are the usual study, with the second as the class to detect."""
        if self.classes and self.positive == OPTIONS["positive"].default:
            self._settle(positive="")  # That is only the notebook's example.
        positive = None if self.positive == "" else self.positive
        selection_asked(positive, self.negative, self.classes, self.ordered)
        if len(self.classes) == 2:
            first, second = self.classes
            self._settle(negative=(first,), positive=second, classes=(), ordered=False)
        for name in ONLY_FOR_TWO_CLASSES:
            if self.classes and getattr(self, name):
                raise ValueError(
                    f"{option(name)} is for a single risk, so it cannot go with "
                    f"{option('classes')}. Merge the labels into two, with {option('positive')} "
                    f"and {option('negative')}."
                )

    @property
    def preferred(self) -> str:
        """The key of the method that is to be described and saved, if the user has settled that."""
        return self.recommend or ("formula" if self.formula else "")


OPTIONS = options_of(Request)
