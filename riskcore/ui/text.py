"""Users' text stays text. Streamlit reads Markdown in nearly every label, caption and alert."""

import re

# No more than can mean something, because a screen reader is given a label with its backslashes.
_MARKUP = re.compile(r"[\\`*_\[\]<>#|~$&@]|:(?! )|^[-+=]|(?<=\d)[.)](?= |$)|(?<=www)\.")
# Streamlit rewrites these even when they are escaped (:smile:, ->, >=), unless a word joiner splits them.
_REWRITTEN = re.compile(r"(:)(?=[\w+/-]+:)|(?<!\S)([-<>~])(?=(?:[->=]|->)(?!\S))")


def md(text: object) -> str:
    """Markdown that shows exactly this text."""
    joined = _REWRITTEN.sub(lambda found: found[0] + "\u2060", " ".join(str(text).split()))
    return _MARKUP.sub(r"\\\g<0>", joined)
