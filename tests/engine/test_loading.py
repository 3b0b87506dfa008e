"""Loading a model calls only types that are listed, and a model says what it may hold."""

import hashlib
import io
import json
import zipfile
from importlib import import_module

import numpy as np
import pytest
from helpers import clinic_table
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import HistGradientBoostingClassifier, StackingClassifier
from sklearn.gaussian_process import GaussianProcessClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import clincompare as cc
from clincompare.classifiers import LDA
from clincompare.classifiers.abilities import Abilities
from clincompare.engine import storage

TABLE = clinic_table(80)
STUDY = cc.read_study(TABLE, "dx", "ill", "patient")


def calling(module, name, arguments, folder):
    """Save a model whose loading would call a class with these arguments."""
    import skops.io

    cc.fit_final(cc.prepared(KNeighborsClassifier()), STUDY).save(folder)
    with zipfile.ZipFile(io.BytesIO(skops.io.dumps(arguments))) as archive:
        content = json.loads(archive.read("schema.json"))
    call = {"__class__": name, "__module__": module, "__loader__": "ConstructorFromReduceNode"}
    call |= {"content": content, "__id__": 1}
    call |= {key: content[key] for key in ("protocol", "_skops_version")}
    with zipfile.ZipFile(folder / "classifier.skops", "w") as archive:
        archive.writestr("schema.json", json.dumps(call))
    description = json.loads((folder / "model.json").read_text())
    checksum = hashlib.sha256((folder / "classifier.skops").read_bytes()).hexdigest()
    description["skops_sha256"] = checksum
    description[storage.SEAL] = storage.seal(description)
    (folder / "model.json").write_text(json.dumps(description))


@pytest.mark.parametrize("trusted", [[], ["sklearn"]])
def test_a_class_that_a_module_only_imports_is_not_called(trusted, tmp_path):
    module, target = "sklearn.datasets._rcv1", tmp_path / "thesis.txt"
    assert import_module(module).GzipFile.__module__ == "gzip"
    target.write_text("three years' work")
    calling(module, "GzipFile", (str(target), "wb"), tmp_path)
    with pytest.raises(ValueError, match="would use 'sklearn.datasets._rcv1.GzipFile'"):
        cc.Model.load(tmp_path, trusted)
    assert target.read_text() == "three years' work"


def test_a_type_outside_the_list_opens_once_its_package_is_trusted(tmp_path):
    from sklearn.feature_selection import SelectKBest

    cc.fit_final(cc.prepared(make_pipeline(SelectKBest(k=2), LDA())), STUDY).save(tmp_path)
    with pytest.raises(ValueError, match="f_classif"):
        cc.Model.load(tmp_path)
    assert len(cc.Model.load(tmp_path, ["sklearn"]).predict(TABLE)) == 80


FOREIGN = [
    CalibratedClassifierCV(SVC()),
    GaussianProcessClassifier(),
    GridSearchCV(KNeighborsClassifier(), {"p": [1, 2]}, cv=KFold(3)),
    HistGradientBoostingClassifier(max_iter=3),
    MLPClassifier(2, max_iter=5),
    StackingClassifier([("line", LogisticRegression())]),
    *(make_pipeline(StandardScaler(), getattr(cc.classifiers, n)()) for n in ("CHAID", "QUEST")),
    *(make_pipeline(StandardScaler(), getattr(cc.classifiers, n)()) for n in ("SVM", "CART")),
]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("method", FOREIGN, ids=range(len(FOREIGN)))
def test_usual_classifiers_open_unasked_and_are_taken_to_hold_patients(method, tmp_path):
    model = cc.fit_final(cc.prepared(method), STUDY)
    model.save(tmp_path)
    np.testing.assert_array_equal(cc.Model.load(tmp_path).predict(TABLE), model.predict(TABLE))
    assert json.loads((tmp_path / "model.json").read_text())["holds_patients"] is True


def numbers_in(stored):
    if isinstance(stored, dict):
        stored = list(stored.values())
    if isinstance(stored, list):
        return [number for item in stored for number in numbers_in(item)]
    return [stored] if isinstance(stored, float) else []


@pytest.mark.parametrize("name", cc.classifiers.__all__)
def test_a_classifier_that_saves_a_training_row_declares_it(name, tmp_path):
    X = np.random.default_rng(0).normal(size=(80, 3)) + STUDY.y[:, None]
    model = cc.fit_final(getattr(cc.classifiers, name)(), cc.Study(X, STUDY.y))
    model.save(tmp_path)
    saved = numbers_in(json.loads((tmp_path / "model.json").read_text())["classifier"])
    holders = ("SVM", "KNN", "LVQ", "Bundling", "MDA", "RBFNetwork")
    assert model.holds_patients == cc.Model.load(tmp_path).holds_patients == (name in holders)
    for rows in (X, (X - X.mean(axis=0)) / X.std(axis=0), (X - X.mean(axis=0)) / X.std(0, ddof=1)):
        found = np.isin(rows.round(9), np.round(saved, 9)).all(axis=1).any()
        assert model.holds_patients or not found


def test_a_subclass_must_declare_it_anew():
    class Remembering(LDA):
        pass

    class Forgetting(LDA):
        abilities = Abilities(holds_patients=False)

    assert cc.fit_final(cc.prepared(Remembering()), STUDY).holds_patients is True
    assert cc.fit_final(cc.prepared(Forgetting()), STUDY).holds_patients is False
