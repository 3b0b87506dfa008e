"""A final model gives the same risks wherever it is loaded, and says what is new to it."""

import io
import json
import shutil

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from helpers import REFERENCE, STUDY_INPUTS, clinic_table, command, run
from scipy.special import expit
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import clincompare as cc
from clincompare.classifiers import LDA
from clincompare.data.reading.rules import without_rare_names
from clincompare.engine import storage

TABLE, NEW = clinic_table(80), clinic_table(30, seed=1)
STUDY = cc.read_study(TABLE, "dx", "ill", "patient")
MODERN = list(cc.rosters.modern())
FIXTURES = REFERENCE / "models_v1"


@pytest.fixture(scope="module")
def ridge():
    return cc.fit_final("ridge_logistic", STUDY)


def risks(model, source=NEW):
    return model.predict(source)["risk"].to_numpy()


@pytest.mark.parametrize("key", [*MODERN, "svm", "lvq", "random_forest", "chaid", "cart"])
def test_a_built_in_method_is_saved_as_plain_values(key, tmp_path):
    model = cc.fit_final(key, STUDY)
    model.save(tmp_path / "a")
    cc.Model.load(tmp_path / "a").save(tmp_path / "b")
    assert [path.name for path in (tmp_path / "b").iterdir()] == ["model.json"]
    assert "scikit-learn" not in (tmp_path / "b/model.json").read_text()
    np.testing.assert_allclose(risks(cc.Model.load(tmp_path / "b")), risks(model), atol=1e-12)
    assert np.ptp(risks(model)) > 0.1 and model.holds_patients == (key in ("svm", "lvq"))


@pytest.mark.parametrize("name", [*cc.classifiers.__all__, *MODERN])
def test_format_1_opens(name):
    expected = pd.read_csv(FIXTURES / "risks.csv")[name]
    found = risks(cc.Model.load(FIXTURES / name), FIXTURES / "risks.csv")
    np.testing.assert_allclose(found, expected, atol=1e-9)


@pytest.mark.parametrize(
    "name, files",
    [
        ("genotypes", ["rows.csv", "rows_new.csv"]),
        ("percent_cells", ["percent.xlsx", "percent.csv"]),
    ],
)
def test_format_1_reads_new_rows_by_what_it_kept(name, files, tmp_path):
    expected = pd.read_csv(FIXTURES / "study_risks.csv")[name]
    cc.Model.load(FIXTURES / name).save(tmp_path)
    for folder in (FIXTURES / name, tmp_path):
        for file in files:
            found = risks(cc.Model.load(folder), STUDY_INPUTS / file)
            np.testing.assert_allclose(found[:3], expected[:3], atol=1e-12)


@pytest.mark.slow
def test_a_fresh_process_gives_the_same_risks_and_spares_other_files(ridge, tmp_path):
    ridge.save(tmp_path / "model")
    NEW.drop(columns="dx").to_csv(tmp_path / "new.csv", sep=";", decimal=",", index=False)
    for _ in ("new", "replaced"):
        done = command("predict", tmp_path, tmp_path / "new.csv", "--out", tmp_path / "risks.csv")
        assert "30 rows" in done.stdout, done.stderr
    np.testing.assert_allclose(pd.read_csv(tmp_path / "risks.csv")["risk"], risks(ridge))
    done = command("predict", tmp_path, tmp_path / "new.csv", "--out", tmp_path / "new.csv")
    assert done.returncode == 1 and "is not a file of risks" in done.stderr


@pytest.mark.parametrize("method", ["ridge_logistic", cc.prepared(LDA(equal_priors=True))])
def test_the_equation_gives_the_risks_in_the_tables_units(method):
    model = cc.fit_final(method, STUDY)
    terms = model.equation().set_index(["predictor", "level"])
    odds = terms["coefficient"]["(intercept)", ""] + NEW["site"].map(terms["coefficient"]["site"])
    for name in ("pressure", "größe"):
        coefficient, if_missing = terms.loc[name, ""]
        odds += coefficient * NEW[name].fillna(if_missing)
    np.testing.assert_allclose(expit(odds), risks(model))
    assert cc.fit_final("rpart", STUDY).equation() is None


def test_columns_match_by_name_in_any_format(ridge, tmp_path):
    turned = NEW.iloc[:, ::-1].rename(columns={"pressure": " Pressure"}).replace("Köln", "KÖLN")
    turned.to_excel(tmp_path / "t.xlsx", index=False, startrow=2)
    pyreadstat.write_sav(NEW, tmp_path / "t.sav")
    for source in (turned, tmp_path / "t.xlsx", tmp_path / "t.sav"):
        np.testing.assert_allclose(risks(ridge, source), risks(ridge))
    with pytest.raises(ValueError, match="lacks columns that the model needs: 'site'"):
        ridge.predict(NEW.drop(columns="site"))


def test_odd_rows_are_flagged_and_none_is_dropped(ridge, tmp_path):
    text = "id,pressure,größe,site\na,,,\nb,20,20,Köln\nc,99,20,Köln\nd,20,20,Bern\ne,,,Köln\n"
    (tmp_path / "t.csv").write_text(text, "utf-8")
    found = ridge.predict(tmp_path / "t.csv")
    assert list(found.index) == [2, 3, 4, 5, 6] and found["risk"].between(0, 1).all()
    assert list(found["flags"][1:]) == [
        "",
        "'pressure' is outside the training range",
        "'site' has a level unseen in training",
        "'pressure' is missing; 'größe' is missing",
    ]
    frame = pd.read_csv(io.StringIO(text)).set_axis([7, 7, 3, 2, 1])
    assert list(ridge.predict(frame).index) == [7, 7, 3, 2, 1]


def test_new_rows_are_read_as_the_training_rows_were(tmp_path):
    table = TABLE.assign(weight=[f"{60 + n % 30} kg" for n in range(80)], größe=999.0)
    table.loc[:60, "größe"] = TABLE["größe"]
    cc.fit_final("lda", cc.read_study(table, "dx", "ill", "patient", missing=999)).save(tmp_path)
    model = cc.Model.load(tmp_path)
    assert list(model.predict(table[-1:])["flags"]) == ["'größe' is missing"]
    with pytest.raises(ValueError, match="'weight' is in 'lb'"):
        model.predict(table.assign(weight="150 lb"))


def test_a_rare_level_is_recognised_without_being_named(tmp_path):
    table = TABLE.assign(site=["Quarantine"] * 2 + list(TABLE["site"][2:]))
    study = cc.read_study(table, "dx", "ill", "patient")
    cc.fit_final("ridge_logistic", without_rare_names(study)).save(tmp_path)
    assert "Quarantine" not in (tmp_path / "model.json").read_text()
    expected = risks(cc.fit_final("ridge_logistic", study), table)
    np.testing.assert_allclose(risks(cc.Model.load(tmp_path), table), expected)


def resealed(folder, change):
    description = change(json.loads((folder / "model.json").read_text()))
    description[storage.SEAL] = storage.seal(description)
    (folder / "model.json").write_text(json.dumps(description))


def test_a_changed_newer_or_hostile_file_is_refused(tmp_path):
    folder = shutil.copytree(FIXTURES / "LDA", tmp_path / "m")
    file = folder / "model.json"
    file.write_text(file.read_text().replace('"ill"', '"well"'))
    with pytest.raises(ValueError, match="changed after saving"):
        cc.Model.load(folder)
    resealed(folder, lambda d: d | {"classifier": {"class": "subprocess.Popen", "state": {}}})
    with pytest.raises(ValueError, match="not a built-in method"):
        cc.Model.load(folder)
    resealed(folder, lambda d: d | {"version": 6})
    with pytest.raises(ValueError, match="Upgrade"):
        cc.Model.load(folder)


def test_any_other_classifier_goes_through_skops_and_names_its_version(tmp_path):
    model = cc.fit_final(cc.prepared(GradientBoostingClassifier(n_estimators=5)), STUDY)
    model.save(tmp_path)
    np.testing.assert_array_equal(risks(cc.Model.load(tmp_path)), risks(model))
    assert "scikit-learn" in (tmp_path / "model.json").read_text()
    resealed(tmp_path, lambda d: d | {"needs": {"scikit-learn": "0.24.2"}})
    with pytest.raises(ValueError, match="needs scikit-learn 0.24.2"):
        cc.Model.load(tmp_path)


def test_a_function_in_a_saved_model_must_be_trusted(tmp_path):
    from copy import copy

    cc.fit_final(cc.prepared(make_pipeline(FunctionTransformer(copy), LDA())), STUDY).save(tmp_path)
    with pytest.raises(ValueError, match="would use 'copy.copy'"):
        cc.Model.load(tmp_path)
    assert len(risks(cc.Model.load(tmp_path, trusted=["copy.copy"]))) == 30


def test_validation_is_a_holdout_without_refitting(tmp_path):
    both = pd.concat([TABLE, NEW]).drop(columns="patient")
    study, method = cc.read_study(both, "dx", "ill"), cc.prepared(LDA())
    expected = run({"m": method}, study, cc.holdout(study, range(80, 110)))
    models = {"m": cc.fit_final(method, STUDY)}
    cc.validate(models, cc.read_study(NEW.iloc[:, ::-1], "dx", "ill", "patient")).save(tmp_path)
    for metric in ("auc", "brier", "error"):
        found = cc.Results.load(tmp_path).intervals(metric)
        pd.testing.assert_frame_equal(found, expected.intervals(metric).dropna())
    with pytest.raises(ValueError, match="gives the risk of 'ill'"):
        cc.validate(models, cc.read_study(NEW, "dx", "well", "patient"))
