import streamlit as st

from riskcore.ui import access, share, show

view = access.open_study()
if not view.is_owner:
    st.info("Only the study's owner can share it.")
    st.stop()

show.answer(share.answer(view))
share.links(view)
st.header("A file to send", anchor=False)
if study := share.contents(view):
    with st.container(border=True):
        share.calculator(view, study)
    left, right = st.columns(2, border=True)
    with left:
        share.report(view, study)
else:
    right = st.container(border=True)
with right:
    share.study_file(view, study)
share.rename(view)
