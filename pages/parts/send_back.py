"""The button that sends a gold item back to adjudication."""

import streamlit as st

from annotation.workflows.labelling.sending_back import send_back
from pages.parts.context import Context


def send_back_button(context: Context, item_id: str) -> None:
    explanation = (
        "Gold can be wrong too. The item leaves gold until an adjudicator, who is shown no verdict, "
        "has settled it again. Releases keep it as it was."
    )
    if st.button("Send back to adjudication", help=explanation, icon=":material/undo:"):
        send_back(context.actor, context.name, [item_id])
        st.toast("Sent back to adjudication.", icon=":material/check:")
        st.rerun()
