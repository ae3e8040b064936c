"""A user without a browser: Streamlit's own protobuf messages over its websocket."""

import json
import struct
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect


class Client:
    def __init__(self, socket: ClientConnection, page: str, query: str) -> None:
        self.socket, self.page, self.query = socket, page, query
        self.wire = self.session = self.fragment = self.pills = ""
        self.serial, self.cached = 0, set[str]()
        self.errors: list[str] = []
        self.queued = False

    async def ask(
        self, states: dict[str, dict[str, Any]] | None = None, fragment: str = ""
    ) -> None:
        message = BackMsg()
        state = message.rerun_script
        state.query_string, state.page_name, state.fragment_id = self.query, self.page, fragment
        state.context_info.url = "http://127.0.0.1"
        state.cached_message_hashes.extend(self.cached)
        for name, value in (states or {}).items():
            state.widget_states.widgets.add(id=name, **value)
        await self.socket.send(message.SerializeToString())

    async def rerun(
        self, states: dict[str, dict[str, Any]] | None = None, fragment: str = ""
    ) -> None:
        await self.ask(states, fragment)
        while not self._read(ForwardMsg.FromString(await self.socket.recv(decode=False))):
            pass

    async def edit(self, path: str, value: Any) -> None:
        self.serial += 1
        edits = [{"serial": self.serial, "path": path, "value": value, "live": False}]
        await self.rerun(
            {
                self.wire: {
                    "json_value": json.dumps({"edits": {"session": self.session, "edits": edits}})
                }
            }
        )

    async def export(self, title: str) -> None:
        await self.edit("share", 0)
        await self.rerun({self.pills: {"string_array_value": {"data": [title]}}}, self.fragment)

    def _read(self, message: ForwardMsg) -> bool:
        """Whether the page is complete."""
        element = message.delta.new_element
        if message.metadata.cacheable:
            self.cached = {*list(self.cached)[-8:], message.hash}
        if message.HasField("page_info_changed"):
            self.query = message.page_info_changed.query_string
        if element.HasField("exception") or 'role="alert"' in element.html.body:
            self.errors.append(element.exception.message or element.html.body)
        self.queued |= element.progress.text.startswith("Queued")
        if element.HasField("button_group"):
            self.pills, self.fragment = element.button_group.id, message.delta.fragment_id
        if element.bidi_component.id.endswith("-wire"):
            data = element.bidi_component.bytes
            self.wire = element.bidi_component.id
            self.session = json.loads(data[4 : 4 + struct.unpack_from("<I", data)[0]])["session"]
        return (
            message.HasField("script_finished")
            and message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN
        )


@asynccontextmanager
async def connected(url: str, page: str = "", query: str = "") -> AsyncIterator[Client]:
    address = f"{url.replace('http', 'ws', 1)}/_stcore/stream"
    async with connect(
        address,
        subprotocols=["streamlit"],
        max_size=None,
        proxy=None,
        open_timeout=60,
        ping_interval=None,
    ) as socket:
        yield Client(socket, page, query)
