"""The bundled tables that the form offers, each with the fields that it fills in."""

from typing import Any

from ..._paths import DATA

EXAMPLES: dict[str, dict[str, Any]] = {
    "Glaucoma: two classes": {
        "file": DATA / "glaucoma_m.csv",
        "labels": DATA / "glaucoma_labels.csv",
        "outcome": "Class",
        "positive": ["glaucoma"],
    },
    "Breast cancer: an event in follow-up": {
        "file": DATA / "followed/breast_german.csv",
        "labels": DATA / "breast_labels.csv",
        "outcome": "status",
        "positive": ["recurrence or death"],
        "time": ["time"],
        "horizon": 1826,
    },
    "Cholangitis: four grades": {
        "file": DATA / "cholangitis_stage.csv",
        "labels": DATA / "cholangitis_labels.csv",
        "outcome": "stage",
        "classes": ["I", "II", "III", "IV"],
        "ordered": True,
    },
    "Leukaemia: 2,000 markers": {
        "file": DATA / "leukaemia_expression.csv",
        "outcome": "subtype",
        "positive": ["BCR/ABL"],
        "negative": ["NEG"],
    },
}
