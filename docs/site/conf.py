"""Sphinx's settings. build.py runs it."""

project = html_title = "Weft"
extensions = ["myst_parser", "sphinx_copybutton"]
myst_all_links_external = True  # weave.py says where they lead
smartquotes_action = "q"  # or --flag would get a dash
highlight_language = "text"

html_theme = "furo"
html_static_path = ["static"]
html_css_files = ["book.css"]
html_js_files = ["book.js"]
html_favicon = "static/favicon.svg"
html_copy_source = html_show_copyright = html_use_index = False
html_show_search_summary = False  # It fetches pages, which file:// forbids; book.js does the same.
pygments_style = "default"
pygments_dark_style = "github-dark"

copybutton_prompt_text = r"\$ |\(gdb\) "
copybutton_prompt_is_regexp = True
