"""The works that a manuscript's Methods may cite."""

from collections.abc import Mapping

REFERENCES = {
    "Blanche et al. 2013": "Blanche P, Dartigues JF, Jacqmin-Gadda H. Estimating and comparing "
    "time-dependent areas under receiver operating characteristic curves for censored event times "
    "with competing risks. Stat Med 2013;32:5381-5397.",
    "DeLong et al. 1988": "DeLong ER, DeLong DM, Clarke-Pearson DL. Comparing the areas under two "
    "or more correlated receiver operating characteristic curves. Biometrics 1988;44:837-845.",
    "Dunnett 1955": "Dunnett CW. A multiple comparison procedure for comparing several treatments "
    "with a control. J Am Stat Assoc 1955;50:1096-1121.",
    "Gerds and Schumacher 2006": "Gerds TA, Schumacher M. Consistent estimation of the expected "
    "Brier score in general survival models with right-censored event times. Biom J "
    "2006;48:1029-1040.",
    "Grambsch and Therneau 1994": "Grambsch PM, Therneau TM. Proportional hazards tests and "
    "diagnostics based on weighted residuals. Biometrika 1994;81:515-526.",
    "Harrell et al. 1996": "Harrell FE, Lee KL, Mark DB. Multivariable prognostic models: issues "
    "in developing models, evaluating assumptions and adequacy, and measuring and reducing errors. "
    "Stat Med 1996;15:361-387.",
    "Holm 1979": "Holm S. A simple sequentially rejective multiple test procedure. "
    "Scand J Stat 1979;6:65-70.",
    "Pedregosa et al. 2011": "Pedregosa F, et al. Scikit-learn: machine learning in Python. "
    "J Mach Learn Res 2011;12:2825-2830.",
    "Platt 1999": "Platt J. Probabilistic outputs for support vector machines and comparisons to "
    "regularized likelihood methods. In: Advances in Large Margin Classifiers. MIT Press; 1999.",
    "Riley et al. 2020": "Riley RD, et al. Calculating the sample size required for developing a "
    "clinical prediction model. BMJ 2020;368:m441.",
    "Vickers and Elkin 2006": "Vickers AJ, Elkin EB. Decision curve analysis: a novel method for "
    "evaluating prediction models. Med Decis Making 2006;26:565-574.",
}


def cited_in(text: str, references: Mapping[str, str] = REFERENCES) -> list[str]:
    """The full reference of each work that a text cites, in alphabetical order."""
    cited = []
    for citation, reference in references.items():
        if citation in text:
            cited.append(reference)
    return sorted(cited)
