"""The least that a Streamlit app can do in answer to a change."""

import streamlit as st

st.text(f"value {st.text_input('Value')}")
