"""Any text as LaTeX that pdflatex can set, with no package for the purpose.

pandas escapes ten signs and no letters. pylatexenc knows more, but for many it gives commands of
packages that a manuscript may not load, which stop the run just as the letters would.
"""

import re
import unicodedata

# Letters and signs that need mathematics mode, each followed by the name of its command.
_MATH_TABLE = """
    α alpha    β beta     γ gamma     δ delta   ε varepsilon  ζ zeta   η eta    θ theta
    ι iota     κ kappa    λ lambda    μ mu      ν nu          ξ xi     π pi     ρ rho
    ς varsigma σ sigma    τ tau       υ upsilon φ phi         χ chi    ψ psi    ω omega
    Γ Gamma    Δ Delta    Θ Theta     Λ Lambda  Ξ Xi          Π Pi     Σ Sigma  Φ Phi
    Ψ Psi      Ω Omega    ≤ leq       ⩽ leq     ≦ leq         ≥ geq    ⩾ geq    ≧ geq
    ≠ neq      ≈ approx   ∼ sim       ∞ infty   ∆ Delta       √ surd
"""
_MATH = dict(re.findall(r"(\S) (\w+)", _MATH_TABLE))
_AFTER_BACKSLASH = "&%$#_{}"
_SIGNS = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # At the start of a row, this or a star would join the line break before it.
    "*": "{*}",
    "ο": "o",  # The Greek omicron has no command.
    "−": r"\ensuremath{-}",
    "′": r"\ensuremath{'}",
}
# LaTeX knows these, but its default font lacks them.
_ONLY_IN_T1 = '"«»‹›‚„˛ÐðÞþĐđŊŋĄąĘęĮįŲųǪǫ'
_SCRIPTS = {"<super>": r"\textsuperscript", "<sub>": r"\textsubscript"}


def _character(character: str) -> str:
    if character in _AFTER_BACKSLASH:
        return f"\\{character}"
    if character in _SIGNS:
        return _SIGNS[character]
    if character in _MATH:
        return rf"\ensuremath{{\{_MATH[character]}}}"
    if character in _ONLY_IN_T1:
        return rf"{{\fontencoding{{T1}}\selectfont {character}}}"
    form, _, _ = unicodedata.decomposition(character).partition(" ")
    if form in _SCRIPTS:
        on_the_line = unicodedata.normalize("NFKC", character)
        return f"{_SCRIPTS[form]}{{{escaped(on_the_line)}}}"
    is_control = unicodedata.category(character) == "Cc"
    return " " if is_control else character


def escaped(text: str) -> str:
    """Text without a character that LaTeX would run, or that has a command of its own."""
    return "".join(_character(character) for character in text)


def with_stand_ins(source: str) -> str:
    """Let pdflatex print a code point for any letter that the manuscript has no font for.

    The letters stay in the file, so that a manuscript that does have one shows them.
    """
    beyond_latin_1 = set(re.findall(r"[^\0-\xff–]", source))
    definitions = ""
    for letter in sorted(beyond_latin_1):
        command = rf"\csname u8:\detokenize{{{letter}}}\endcsname"
        definitions += rf"\expandafter\providecommand{command}{{[U+{ord(letter):04X}]}}%" + "\n"
    return definitions + source
