"""Start with `streamlit run app.py` or `goldlabel serve`."""

import streamlit as st
from starlette.middleware import Middleware

from pages.navigation import main
from pages.server.gate import Gate
from pages.server.routes import ROUTES
from pages.server.startup import lifespan

# `streamlit run` looks for this assignment. Given a script instead of a function, it would let
# anybody run a file of pages/ by its address.
app = st.App(main, routes=ROUTES, middleware=[Middleware(Gate)], lifespan=lifespan)
