"""The works that a manuscript's Methods may cite."""

from collections.abc import Mapping

REFERENCES = {
    "DeLong et al. 1988": "DeLong ER, DeLong DM, Clarke-Pearson DL. Comparing the areas under two "
    "or more correlated receiver operating characteristic curves. Biometrics 1988;44:837-845.",
    "Dunnett 1955": "Dunnett CW. A multiple comparison procedure for comparing several treatments "
    "with a control. J Am Stat Assoc 1955;50:1096-1121.",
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
