"""A Plotly figure that does not play, packed for player/figure.js."""

import html
from typing import Any

from saddlewalk.views.pack import pack

Figure = bytes


def plain(text: str) -> str:
    """A user's text inside Plotly, which would otherwise read tags, `%{}` and `$` in it."""
    return html.escape(text, quote=False).replace("%", "&#37;").replace("$", "&#36;")


def figure(
    label: str, data: list[dict[str, Any]], layout: dict[str, Any], **details: Any
) -> Figure:
    """`click` is handed back, with the trace's `meta` and the point, when a point is clicked."""
    layout = {"margin": {"l": 62, "r": 12, "t": 10, "b": 46}, "showlegend": False, **layout}
    for axis in ("xaxis", "yaxis"):
        layout[axis] = {**layout.get(axis, {}), "fixedrange": True}
    return pack({"part": "figure", "label": label, "data": data, "layout": layout, **details})
