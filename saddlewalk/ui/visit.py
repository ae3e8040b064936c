"""One run of one page: the address and edits that came in, and the address that goes out."""

import html
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NoReturn
from urllib.parse import parse_qsl

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.navigation.page import StreamlitPage

from saddlewalk.ui.component import Wire


def alert(place: DeltaGenerator, message: str) -> None:
    """`st.error` would read a user's text in the message as Markdown."""
    place.html(f'<p class="sw-alert" role="alert">{html.escape(message)}</p>')


@dataclass
class Visit:
    page: str
    pages: Mapping[str, StreamlitPage]
    wire: Wire
    alerts: DeltaGenerator
    afterwards: list[Callable[[], object]] = field(default_factory=list)
    """Work to do once the page is on screen. The page then runs again."""

    def inputs(self) -> Iterator[tuple[str, Any]]:
        """Each edit's path and value. An address to open is the edit "address", with its query.

        The address counts only on arrival and after Back: in between, the browser's may lag.
        """
        if st.session_state.get("page") != self.page:
            st.session_state.address = st.query_params.to_dict()
            yield "address", st.session_state.address
            st.session_state.page = self.page
        for path, value in self.wire.edits():
            if path == "address":
                st.session_state.address = dict(parse_qsl(value.lstrip("?")))
            yield path, st.session_state.address if path == "address" else value

    def set_address(self, query: Mapping[str, str]) -> None:
        """Not during a drag, which would flood the browser's history."""
        if not self.wire.live and query != st.session_state.address:
            st.query_params.from_dict(dict(query))
            st.session_state.address = query

    def alert(self, message: str) -> None:
        alert(self.alerts, message)

    def go(self, page: str) -> NoReturn:
        self.wire.forget()
        st.switch_page(self.pages[page])
