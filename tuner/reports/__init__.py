"""What a run tells its reader.

`report.build_report` works out what there is to say about one op, once, and `program_report` about a whole program.
`markdown_report`, `html_report` and `terminal_summary` only lay that out, so they cannot disagree. `charts` draws the
plots of the HTML page.
"""
