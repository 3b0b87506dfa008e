"""What the study of many tables compares."""

import numpy as np
import pandas as pd
import pytest
from helpers import gaussian, toy_study

import clincompare as cc
from clincompare.engine.fingerprint import fingerprint
from clincompare.report import entries
from clincompare.report.request import Request
from clincompare.studies.many_tables import protocol


def test_no_method_hides_another_of_the_same_key():
    methods = protocol.methods()
    keys = [key for name in ("adler", "maroco", "modern") for key in protocol.keys_of(name)]
    assert [*keys, "svm_report"] == list(methods) and len(methods) == 18 + 10 + 4 + 1
    assert all(m.grouped for m in methods.values() if isinstance(m, cc.Tuned))


def test_the_advice_is_scored_by_the_reports_own_methods():
    methods, report = protocol.methods(), cc.rosters.for_report()
    for key, method in zip(protocol.keys_of("default"), report.values(), strict=True):
        assert fingerprint(methods[key]) == fingerprint(method)


def test_the_advice_sees_only_its_rows():
    (X, y), noise = gaussian(n=120, shift=2), gaussian(1, n=120, shift=0)
    study = cc.Study(pd.DataFrame(np.vstack([X, noise[0]])), np.append(y, noise[1]))
    clear, hopeless = (protocol.advise(study, r, 6, 0, "") for r in np.arange(240).reshape(2, -1))
    assert clear.recommended == "ridge_logistic" and hopeless.recommended is None


@pytest.mark.parametrize("keys, fault", [("icu,burn,ercp", "table 'burn'"), ("icu,ercp", "three")])
def test_a_wrong_list_of_tables_is_refused(keys, fault):
    with pytest.raises(ValueError, match=fault):
        protocol.studies(keys)


@pytest.mark.parametrize(
    "n, named, has_svm",
    [
        (3000, {}, True),
        (3001, {}, False),
        (3001, {"methods": "lda,svm"}, True),
        (3001, {"recommend": "svm"}, True),
        (3001, {"roster": "maroco"}, True),
    ],
)
def test_a_long_table_has_no_svm_unless_it_is_named_and_the_report_says_so(n, named, has_svm):
    asked = Request(**named)
    study = toy_study(n=n)
    assert ("svm" in entries.entries(study, asked)) == has_svm
    assert bool(entries.left_out(study, asked)) != has_svm
