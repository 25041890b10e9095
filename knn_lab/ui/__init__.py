"""The page. No other part of the lab imports Streamlit."""
