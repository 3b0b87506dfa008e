"""Sphinx's settings. `build.py` gathers the pages."""

from docutils import nodes
from latex2mathml.converter import convert
from sphinx.search.en import SearchEnglish

project = "clincompare"
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
nb_execution_mode = "off"
nb_code_prompt_show = "Show code"
nb_code_prompt_hide = "Hide code"
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3
default_role = "literal"
autodoc_default_options = {"exclude-members": "set_fit_request, set_score_request"}
autodoc_member_order = "bysource"
autodoc_typehints = "none"
napoleon_use_ivar = True

html_title = project
html_theme = "furo"
html_static_path = ["static"]
html_css_files = ["site.css"]
html_js_files = ["site.js"]
html_copy_source = False
html_show_copyright = False
html_domain_indices = False
html_show_search_summary = False  # Summaries are fetched, which a page opened from disk cannot do.
html_math_renderer = "mathml"  # Browsers draw it themselves; MathJax would need a download.


def mathml(display):
    """What Sphinx calls on entering and on leaving a formula, "inline" or "block"."""

    def visit(writer, node):
        markup = convert(node.astext(), display=display)
        if display == "block":
            markup = f'<div class="formula">{markup}</div>'
        writer.body.append(markup)
        raise nodes.SkipNode

    return visit, None


class EnglishWithNumbers(SearchEnglish):
    """Sphinx drops numbers from its index and from queries, so we make words of them: "632_"."""

    js_splitter_code = r"""var splitQuery = (query) => query
      .split(/[^\p{Letter}\p{Number}_]+/u).filter(Boolean)
      .map((word) => word.replace(/^\d{3,}$/, "$&_"));"""

    def split(self, input):
        words = []
        for word in super().split(input):
            is_number = word.isdigit() and len(word) >= 3
            words.append(f"{word}_" if is_number else word)
        return words


def setup(app):
    app.add_search_language(EnglishWithNumbers)
    app.add_html_math_renderer("mathml", mathml("inline"), mathml("block"))
