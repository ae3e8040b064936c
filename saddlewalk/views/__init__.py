"""Results as things to look at: Plotly figures and the player's messages. No Streamlit."""
