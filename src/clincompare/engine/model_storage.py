"""The saved form of a `Model`. `docs/models.md` describes the format."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

from .._checks import listing, option
from ..data.reading.rules import with_case_rule
from ..data.study import Notation
from . import portable
from .cache import write_atomically
from .storage import SEAL, read_description, seal
from .trusted_types import is_trusted

FORMAT = "clincompare-model"
VERSION = 5
DESCRIPTION = "model.json"
FOREIGN = "classifier.skops"
USER_MODULE = "clincompare_user_model"  # The module under which a user's own class is saved.


def save(folder: Path, description: dict[str, Any], classifier: Any) -> None:
    """A built-in method goes into the description; any other goes beside it, through skops."""
    description = {"format": FORMAT, "version": VERSION, **description}
    try:
        description["classifier"] = portable.encode(portable.frozen(classifier))
    except portable.NotPortable:
        import skops.io

        content = skops.io.dumps(classifier)
        description["skops_sha256"] = hashlib.sha256(content).hexdigest()
        description["needs"] = {name: version(name) for name in ("scikit-learn", "skops")}
        write_atomically(folder / FOREIGN, content)
    description[SEAL] = seal(description)
    write_atomically(folder / DESCRIPTION, json.dumps(description).encode())


def load(folder: Path, trusted: Iterable[str]) -> tuple[dict[str, Any], Any]:
    """The description and the classifier, unless either was changed."""
    file = folder / DESCRIPTION
    if not file.is_file():
        raise FileNotFoundError(f"There is no saved model in {folder}.")
    description = read_description(file, FORMAT, VERSION)
    if description.get(SEAL) != seal(description):
        raise ValueError(f"{file} was changed after saving.")
    if description["version"] == 1:
        description = _from_version_1(description)
    if description["version"] < 4:  # These kept nothing of their study but the predictors.
        description |= {"labels": {}, "development": None}
    if description["version"] < 5:  # These were of one label against one other.
        description["selection"] = {}
    if "classifier" not in description:
        return description, _load_foreign(folder / FOREIGN, description, set(trusted))
    try:
        return description, portable.decode(description["classifier"])
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{file} has a part that is not a built-in method: {error}.") from error


def _from_version_1(description: dict[str, Any]) -> dict[str, Any]:
    """Version 1 kept no notation and no warnings. Its levels show whether their case matters."""
    predictors = []
    for predictor in description["predictors"]:
        notation = with_case_rule(Notation(), predictor["levels"] or [])
        predictors.append(predictor | {"notation": asdict(notation)})
    return description | {"predictors": predictors, "warnings": []}


def _load_foreign(file: Path, description: dict[str, Any], trusted: set[str]) -> Any:
    import skops.io

    content = file.read_bytes()
    needed = description["needs"]["scikit-learn"]
    if hashlib.sha256(content).hexdigest() != description["skops_sha256"]:
        raise ValueError(f"{file} was changed after saving.")
    if needed.split(".")[:2] != version("scikit-learn").split(".")[:2]:
        raise ValueError(
            f"This model is no built-in method, and needs scikit-learn {needed}; you have "
            f"{version('scikit-learn')}. Install that version, or fit the model again."
        )
    types = skops.io.get_untrusted_types(data=content)
    unknown = [name for name in types if not is_trusted(name, trusted)]
    if USER_MODULE not in trusted and any(name.startswith(f"{USER_MODULE}.") for name in unknown):
        raise ValueError(
            "This model has a class of your own, whose code is not saved with it. Name its file "
            f"again with {option('model')}."
        )
    if unknown:
        raise ValueError(
            f"Loading this model would use {listing(unknown)}. If you trust them, list them with "
            f"{option('trusted')}."
        )
    return skops.io.loads(content, trusted=types)
