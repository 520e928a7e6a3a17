"""Reads findings off the status page."""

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
