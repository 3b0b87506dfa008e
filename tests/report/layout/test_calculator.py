"""The calculator in a browser, against the risks of `predict`."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, graded_study, wide_table

import clincompare as cc
from clincompare.data.labels import Label
from clincompare.data.reading.rules import without_rare_names
from clincompare.engine.recalibration import Recalibrated
from clincompare.report.layout.calculator import ANY_OTHER, write_calculator

pytestmark = pytest.mark.slow


def fitted(method, study):
    return cc.fit_final(method, study), study.X


def liver(columns=("age", "sex", "edema", "bili", "copper", "ascites")):
    """With competing events, and with gaps in a number and in a category."""
    study = cc.load_study("followed/cholangitis")
    return replace(study, X=study.X[list(columns)])


def updated_cox():
    model, X = fitted("cox", cc.load_study("followed/breast_german"))
    return replace(model, classifier=Recalibrated(model.classifier, 0.3, 0.8)), X


def published():
    model = cc.Model.from_coefficients(ROOT / "data/german_coefficients.csv")
    return model, cc.load_study("followed/breast_rotterdam").X


FORMULA = "spline(age) + log(bili) * sex + edema + copper"
MODELS = {
    "ridge": lambda: fitted("ridge_logistic", liver()),
    "splines": lambda: fitted("spline_logistic", liver()),
    "competing": lambda: fitted("cox", liver()),
    "formula": lambda: fitted(cc.formula(FORMULA, "median-indicators"), liver()),
    "case-control": lambda: fitted("lda", cc.load_study("paquid").with_prevalence(0.05)),
    "updated": updated_cox,
    "published": published,
    "multinomial": lambda: fitted("multinomial_ridge", graded_study()),
    "grades": lambda: fitted("proportional_odds", graded_study()),
    "sparse": lambda: fitted("sparse_regression", cc.read_study(wide_table(shift=4), "dx", "ill")),
}


def opened(page, model, folder):
    write_calculator(folder / "c.html", model, "A title", model.classes or ["it"], ["It is good."])
    page.goto((folder / "c.html").as_uri())


def type_in(page, model, patient):
    for place, predictor in enumerate(model.predictors):
        value = patient[predictor.name]
        if predictor.share_missing:
            page.set_checked(f"#unknown-{place}", bool(pd.isna(value)))
        if pd.isna(value):
            continue
        if predictor.levels is None:
            page.fill(f"#value-{place}", repr(float(value)))
        else:
            page.select_option(f"#value-{place}", value if value in predictor.levels else ANY_OTHER)


def risks_on(page):
    return page.eval_on_selector_all("output", "all => all.map(each => each.dataset.risk)")


@pytest.mark.parametrize("kind", MODELS)
def test_typed_patients_get_the_risks_of_predict(kind, page, tmp_path):
    model, X = MODELS[kind]()
    patients = X.sample(20 if kind == "competing" else 5, random_state=1)
    expected = model.predict(patients).drop(columns="flags").to_numpy()
    opened(page, model, tmp_path)
    assert set(risks_on(page)) == {""}
    for (_, patient), risks in zip(patients.iterrows(), expected, strict=True):
        type_in(page, model, patient)
        np.testing.assert_allclose(np.array(risks_on(page), float), risks, atol=1e-6)
        if 0.001 < risks[0] < 0.999:
            assert page.inner_text("output") == f"{risks[0]:.1%}"


def test_it_flags_what_it_cannot_vouch_for(page, tmp_path):
    model, X = MODELS["formula"]()
    opened(page, replace(model, warnings=("It is weak.",)), tmp_path)
    assert "It is weak." in page.inner_text("#warnings") and "good" in page.inner_text("body")
    assert "In training: 26.28 to 78.44" in page.inner_text("form")
    type_in(page, model, X.iloc[0])
    assert page.inner_text("#remark") == "" and page.locator(".flag:visible").count() == 0
    page.get_by_label("age").fill("79")
    assert "outside" in page.inner_text("#remark") and page.locator(".flag:visible").count() == 1
    page.get_by_label("bili").fill("0")
    assert "no risk" in page.inner_text("#remark") and page.inner_text("output") == "–"
    page.click("text=Clear")
    page.wait_for_selector("text=Fill in 5 more fields")


def test_a_model_that_imputes_from_other_values_takes_no_unknown(page, tmp_path):
    model, _ = fitted(cc.formula(FORMULA, "model-indicators"), liver())
    opened(page, model, tmp_path)
    assert page.locator("[type=checkbox]").count() == 0


def test_names_stay_text_a_rare_level_is_absent_and_a_phone_has_room(page, tmp_path):
    name, level = "</script><b>" + "x" * 60, '"><img src=x onerror=alert(1)>'
    study = graded_study()
    levels = study.X["sex"].astype(object).replace({"f": level}).mask(study.X.index == 0, "Kuru")
    X = study.X.assign(**{name: levels.astype("category"), "on": (study.X["noise"] > 0) * 1.0})
    labels = {"on": Label("<i>Treated</i>", levels={"0": "no", "1": "yes"})}
    study = replace(study, X=X[[name, "on"]], labels=labels)
    model = cc.fit_final("lda", without_rare_names(study))
    page.set_viewport_size({"width": 320, "height": 600})
    opened(page, model, tmp_path)
    page.get_by_label(name).select_option(label=level)
    page.get_by_label("<i>Treated</i>").select_option(label="yes")
    expected = model.risks(pd.DataFrame({name: [level], "on": [1.0]}))[0]
    np.testing.assert_allclose(np.array(risks_on(page), float), expected)
    assert page.locator("b, i, img").count() == 0 and "Kuru" not in page.content()
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
