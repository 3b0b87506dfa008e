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
    "Epstein 1969": "Epstein ES. A scoring system for probability forecasts of ranked categories. "
    "J Appl Meteorol 1969;8:985-987.",
    "Meinshausen and Bühlmann 2010": "Meinshausen N, Bühlmann P. Stability selection. J R Stat Soc "
    "B 2010;72:417-473.",
    "Van Calster et al. 2012": "Van Calster B, Vergouwe Y, Looman CWN, Van Belle V, Timmerman D, "
    "Steyerberg EW. Assessing the discriminative ability of risk models for more than two outcome "
    "categories. Eur J Epidemiol 2012;27:761-770.",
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
    "Prentice and Pyke 1979": "Prentice RL, Pyke R. Logistic disease incidence models and "
    "case-control studies. Biometrika 1979;66:403-411.",
    "Riley et al. 2021": "Riley RD, et al. Minimum sample size for external validation of a "
    "clinical prediction model with a binary outcome. Stat Med 2021;40:4230-4251.",
    "Steyerberg et al. 2004": "Steyerberg EW, Borsboom GJ, van Houwelingen HC, Eijkemans MJ, "
    "Habbema JD. Validation and updating of predictive logistic regression models. Stat Med "
    "2004;23:2567-2586.",
    "Austin and Steyerberg 2019": "Austin PC, Steyerberg EW. The Integrated Calibration Index "
    "(ICI) and related metrics for quantifying the calibration of logistic regression models. "
    "Stat Med 2019;38:4051-4065.",
    "White and Royston 2009": "White IR, Royston P. Imputing missing covariate values for the Cox "
    "model. Stat Med 2009;28:1982-1998.",
    "White et al. 2011": "White IR, Royston P, Wood AM. Multiple imputation using chained "
    "equations: issues and guidance for practice. Stat Med 2011;30:377-399.",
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
