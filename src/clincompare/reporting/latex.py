"""Any text as LaTeX that pdflatex can set, with no package for the purpose.

pandas escapes ten signs and no letters. pylatexenc knows more, but for many it gives commands of
packages that a manuscript may not load, which stop the run just as the letters would.
"""

import re
import unicodedata

_NAMES = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho varsigma "
    "sigma tau upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega "
    "leq leq leq geq geq geq neq approx sim infty Delta surd"
)
_MATH = dict(zip("αβγδεζηθικλμνξπρςστυφχψωΓΔΘΛΞΠΣΦΨΩ≤⩽≦≥⩾≧≠≈∼∞∆√", _NAMES.split(), strict=True))
_SIGNS = (
    {c: f"\\{c}" for c in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"}
    | {c: rf"\ensuremath{{\{name}}}" for c, name in _MATH.items()}
    | {"ο": "o", "−": r"\ensuremath{-}", "′": r"\ensuremath{'}"}
)
# LaTeX knows these, but its default font lacks them.
_ONLY_IN_T1 = '"«»‹›‚„˛ÐðÞþĐđŊŋĄąĘęĮįŲųǪǫ'
_SCRIPTS = {"<super>": r"\textsuperscript", "<sub>": r"\textsubscript"}


def _character(c: str) -> str:
    if c in _SIGNS:
        return _SIGNS[c]
    if c in _ONLY_IN_T1:
        return rf"{{\fontencoding{{T1}}\selectfont {c}}}"
    if script := _SCRIPTS.get(unicodedata.decomposition(c).partition(" ")[0]):
        return f"{script}{{{escaped(unicodedata.normalize('NFKC', c))}}}"
    return " " if unicodedata.category(c) == "Cc" else c


def escaped(text: str) -> str:
    """Text without a character that LaTeX would run, or that has a command of its own."""
    return "".join(map(_character, text))


def with_stand_ins(source: str) -> str:
    """Let pdflatex print a code point for any letter that the manuscript has no font for.

    The letters stay in the file, so that a manuscript that does have one shows them.
    """
    lines = (
        rf"\expandafter\providecommand\csname u8:\detokenize{{{c}}}\endcsname{{[U+{ord(c):04X}]}}"
        for c in sorted(set(re.findall(r"[^\0-\xff–]", source)))
    )
    return "".join(f"{line}%\n" for line in lines) + source
