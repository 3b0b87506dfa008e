"""The report on chosen labels, on several classes, and on a wide table."""

import docx
import numpy as np
import pandas as pd
import pytest
from helpers import GRADES, ROOT, command, graded_study, graded_table, wide_table
from scipy.special import expit

import clincompare as cc
from clincompare.data.classes import Classes
from clincompare.report import analysis
from clincompare.report.exhibits import patients
from clincompare.report.odds_check import check_proportional_odds
from clincompare.report.prose import findings
from clincompare.report.request import Request
from clincompare.report.validation.inputs import read_inputs
from clincompare.report.validation.request import ValidationRequest


def saved(table, file):
    table.to_csv(file, index=False)
    return str(file)


def advised(**options):
    request = Request(**{"outcome": "dx", "n_samples": 12} | options)
    study, _ = analysis.read_tables(request)
    compared = analysis.entries(study, request)
    results = analysis.compare_all(compared, analysis.plan_for(study, request), n_jobs=1)
    return analysis.advise(results, study, compared, [], request)


def test_leaving_out_the_middle_is_counted_and_warned_of():
    options = {"file": str(ROOT / "data/adrc_al.csv"), "outcome": "group", "methods": "lda"}
    advice = advised(**options, positive="D+", negative=["D-"])
    flow = patients.flow(advice.study)["number"]
    assert flow.iloc[:4].tolist() == [118, 0, 44, 74] and "another label" in flow.index[2]
    warning = "left out 44 rows with another value of the outcome. Excluding intermediate cases"
    for text in (advice.conclusion()[0], findings.results_text(advice), advice.caveats()[0]):
        assert warning in text
    assert "intermediate cases" not in advised(**options, positive=["D0", "D+"]).conclusion()[0]


def test_two_classes_given_as_classes_are_the_usual_request():
    assert Request(classes=["well", "ill"]) == Request(positive="ill", negative=["well"])
    assert Request(classes=GRADES).metric == "log_loss"
    assert Request(classes=GRADES, ordered=True).metric == "rps"


@pytest.mark.parametrize(
    "options, told",
    [
        ({"formula": "x"}, "formula.* is for a single risk"),
        ({"score": "x"}, "score.* is for a single risk"),
        ({"prevalence": 0.1}, "prevalence.* is for a single risk"),
        ({"metric": "net_benefit"}, "Unknown metric to rank several classes by"),
        ({"metric": "rps"}, "needs over two grades"),
        ({"roster": "adler"}, "'lda' cannot take part.* These methods can: multinomial_ridge"),
        ({"n_rows": 27}, "Too few patients: 'none' has 9"),
    ],
)
def test_what_does_not_suit_several_classes_is_refused(options, told, tmp_path):
    options = dict(options)
    file = saved(graded_table(options.pop("n_rows", 60)), tmp_path / "t.csv")
    with pytest.raises(ValueError, match=told):
        advised(file=file, classes=GRADES, **options)


def test_noise_gets_no_recommendation_and_signal_the_simplest_method(tmp_path):
    options = {"classes": GRADES, "ordered": True, "methods": "lda,proportional_odds"}
    noise = advised(file=saved(graded_table(shift=0), tmp_path / "t.csv"), **options)
    assert noise.recommended is None and "none is recommended" in noise.conclusion()[0]
    signal = advised(file=saved(graded_table(), tmp_path / "t.csv"), **options)
    assert signal.recommended == "proportional_odds"
    assert "hardest to tell apart" in signal.conclusion()[2]
    assert "'none' and 'severe'" not in signal.conclusion()[2]


def test_the_check_of_proportional_odds_rejects_only_where_they_are_not():
    study = graded_study(n=300)
    rng = np.random.default_rng(0)
    x, other = study.X["x"].to_numpy(), study.X["noise"].to_numpy()
    for extra_slope, is_rejected in [(0, False), (2, True)]:
        y = (rng.random(300) < expit([x + extra_slope * other, x - 2])).sum(axis=0)
        check = check_proportional_odds(study.with_outcome(Classes(y, GRADES, ordered=True)))
        assert (check.p <= 0.05) == is_rejected
    assert check_proportional_odds(graded_study(ordered=False)) is None


def test_a_validation_names_the_class_whose_risks_are_wrong():
    model = cc.fit_final("multinomial_ridge", graded_study(ordered=False, n=900))
    table = graded_table(1500, seed=1)
    fewer_mild = table[(table["dx"] != "mild") | (table.index % 3 == 0)]
    verdicts = []
    for each in (table, fewer_mild):
        results = cc.validate({"m": model}, cc.read_study(each, "dx", classes=GRADES))
        verdicts.append(analysis.on_validation(results, "m", "it"))
    assert [verdict.passed for verdict in verdicts] == [True, False]
    assert "its risks of 'mild' are too high" in verdicts[1].reasons


def test_a_second_table_and_a_saved_model_keep_the_chosen_labels(tmp_path):
    table = graded_table(200)
    table.loc[:29, "dx"] = "unsure"
    first = saved(table, tmp_path / "a.csv")
    second = saved(table.assign(x=table["x"] + 0.01).query("dx != 'mild'"), tmp_path / "b.csv")
    options = {"outcome": "dx", "positive": ["mild", "severe"], "negative": ["none"]}
    study, other = analysis.read_tables(Request(file=first, validate=second, **options))
    cc.fit_final("lda", study).save(tmp_path / "model")
    again = read_inputs(ValidationRequest(tested=str(tmp_path / "model"), file=second)).study
    for each in (other, again):
        assert (each.n_other_labels, each.y.sum()) == (30, (table["dx"] == "severe").sum())
        assert "intermediate cases" in each.doubts[0]


def test_validate_takes_other_words_for_the_classes_but_not_another_order(tmp_path):
    cc.fit_final("lda", graded_study()).save(tmp_path / "model")
    file = saved(graded_table(seed=1).replace({"none": "well"}), tmp_path / "b.csv")
    options = {"tested": str(tmp_path / "model"), "file": file}
    model, study, _ = read_inputs(ValidationRequest(**options, classes=["well", "mild", "severe"]))
    assert model.classes == study.classes.names and study.classes.ordered
    with pytest.raises(ValueError, match="gives the risk of each of"):
        read_inputs(ValidationRequest(**options, classes=["well", "severe", "mild"]))
    with pytest.raises(ValueError, match="The class 'none' is not in 'dx'"):
        read_inputs(ValidationRequest(**options))


def test_the_steadiest_markers_are_the_planted_ones(tmp_path):
    file = saved(wide_table(), tmp_path / "t.csv")
    advice = advised(file=file, positive="ill", methods="sparse_regression")
    steadiest = analysis.steadiest_markers(advice.results, advice.study)
    assert set(steadiest.index[:5]) > {"g100", "g300", "g500"}
    assert steadiest["highest"]["g100"] == 1 and steadiest["chosen"].iloc[-1] == 1 / 12
    for options, told in [({"roster": "modern"}, "does not suit"), ({"impute": "model"}, "median")]:
        with pytest.raises(ValueError, match=told):
            advised(file=file, positive="ill", **options)


def words_of(folder):
    return "".join(docx.Document(folder / "report.docx").element.itertext())


@pytest.mark.slow
def test_grades_from_the_command_to_risks_and_a_validation(tmp_path):
    names = ["majority", "<b>mild</b>", "=severe$_$"]
    table = graded_table(360).replace(dict(zip(GRADES, names, strict=True)))
    table["site"] = np.arange(360) % 2
    table.loc[:9, "x"] = np.nan
    first, second = saved(table[:240], tmp_path / "a.csv"), saved(table[240:], tmp_path / "b.csv")
    flags = ["--outcome", "dx", "--ordered", "--classes", *names, "--samples", 8]
    flags += ["--methods", "lda", "ridge_proportional_odds", "multinomial_ridge"]
    flags += ["--centre", "site", "--subgroups", "sex", "--baseline", "noise", "--threshold", 0.3]
    done = command("compare", first, *flags, "--validate", second, "--out", tmp_path / "r")
    assert done.returncode == 0, done.stderr
    expected = ["with ranked probability score", "<b>mild</b> or worse", "called '=severe$_$'"]
    expected += [
        "multinomial model on 240",
        "When each centre was left out in turn",
        "sex: f",
        "not updated",
    ]
    assert [each for each in expected if each not in words_of(tmp_path / "r")] == []
    assert "<b>mild" not in (tmp_path / "r/report.html").read_text("utf-8")

    for _ in range(2):  # The second run replaces the first one's file.
        done = command("predict", tmp_path / "r", second, "--out", tmp_path / "risks.csv")
        assert done.returncode == 0, done.stderr
    risks = pd.read_csv(tmp_path / "risks.csv")[[f"risk_{name}" for name in names]]
    np.testing.assert_allclose(risks.sum(axis=1), 1)

    done = command("validate", tmp_path / "r", second, "--out", tmp_path / "v")
    assert done.returncode == 0, done.stderr
    for name in ("validation_classes", "validation_class_pairs", "validation_confusion"):
        assert len({(tmp_path / each / f"tables/{name}.csv").read_text() for each in "rv"}) == 1


@pytest.mark.slow
def test_a_wide_report_has_its_markers_and_no_long_table(tmp_path):
    table = wide_table(150).assign(site=np.arange(150) % 2, sex=["f", "f", "m"] * 50)
    table.iloc[0, :600] = np.nan
    first, second = saved(table[:90], tmp_path / "a.csv"), saved(table[90:], tmp_path / "b.csv")
    flags = ["--outcome", "dx", "--positive", "ill", "--samples", 8, "--validate", second]
    flags += ["--centre", "site", "--subgroups", "sex", "--baseline", "sex"]
    done = command("compare", first, *flags, "--out", tmp_path / "r")
    assert done.returncode == 0, done.stderr
    markers = pd.read_csv(tmp_path / "r/tables/markers.csv")
    assert set(markers["marker"][:5]) > {"g100", "g300", "g500"}
    assert "Recommended: sparse regression" in words_of(tmp_path / "r")
    assert max(len(each.rows) for each in docx.Document(tmp_path / "r/report.docx").tables) < 100
    assert max(len(pd.read_csv(each)) for each in (tmp_path / "r/tables").glob("*.csv")) < 400
