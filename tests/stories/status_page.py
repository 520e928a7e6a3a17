"""Reads findings and states off the status page."""

import html
import re


def findings_on(page):
    """For each subject: its evidence, by severity."""
    found = {}
    for article in re.findall("<article.*?</article>", page, re.DOTALL):
        severity = re.search(r'class="badge (\w+)"', article)[1]
        for subject, evidence in re.findall("<b>(.*?)</b>:(.*?)</li>", article, re.DOTALL):
            said = found.setdefault(html.unescape(subject), {})
            said[severity] = said.get(severity, "") + html.unescape(evidence)
    return found


def states_on(page):
    """For each name in the table of backlogs, its state."""
    rows = re.findall(
        r'class=by-state><span class="badge (\w+)">.*?<a .*?>(.*?)</a>', page, re.DOTALL
    )
    return {html.unescape(name): state for state, name in rows}
