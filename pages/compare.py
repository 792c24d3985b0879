"""Which models catch cases without too many false alarms?"""

import streamlit as st

from riskcore.output.wording import words
from riskcore.ui import arriving, compare, link, show
from riskcore.ui.access import open_study
from riskcore.ui.lines import lines, sliders

opened = open_study()
arriving.hold_page(opened, with_charts=True)
study = opened.study
at = lines()
table, choice = study.contest(*at)
show.answer(compare.opening_sentence(study, table, choice))
compare.failures(table)

view = link.tabs(
    "exhibit", {"trade-off": "Threshold lines", "radars": "Radar charts", "table": "Table of ranks"}
)
sliders()
name = compare.picked(table, choice)
if view == "trade-off":
    compare.trade_off(study, at, name)
elif view == "radars":
    compare.radars(table, at, beside=lambda: compare.confusion(study, name, on_slide=False))
else:
    compare.ranks(study, at)
    with st.container(width=560):
        compare.confusion(study, name, on_slide=False)

show.note(
    f"The charts, the lines and the hero go by {words.half(study, study.spec.chooses_on)}. TPR (sensitivity)"
    " is the share of cases caught, and TNR (specificity) the share of other patients cleared. AUC is how"
    " often a case outscores another patient, and ranks go by it. A candidate's score only ranks and flags."
    " It is not a risk. The curve among the candidates is the risk model, on the same patients."
)
show.notices(notice for notice in study.notices if notice.code in compare.SHORTCUTS)
compare.accept_taps()
