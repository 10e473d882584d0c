"""A visitor without a browser: Streamlit's own messages over a real websocket."""

import json
import re
import secrets
import time
from collections import deque
from urllib.parse import urlsplit

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

_SCORE = re.compile(rb"(^|>)\d\.\d{8}")


class Visitor:
    def __init__(self, url, link):
        self.address = url.replace("http", "ws", 1) + "/_stcore/stream"
        self.page, self.query = urlsplit(link).path.strip("/"), urlsplit(link).query
        self.page_hash = self.fragment = self.bridge = ""
        # By key: each slider as the server drew it, and each widget's value as a browser sends it.
        self.sliders, self.widgets = {}, {}
        # As a browser does, it keeps large messages for 20 runs, and names them to the server.
        self.cached = deque(maxlen=20)
        self.scenes = set()

    async def arrive(self):
        start = time.perf_counter()
        self.socket = await connect(
            self.address,
            subprotocols=["streamlit"],
            additional_headers={"Cookie": f"cka_route={secrets.token_hex(16)}"},
            open_timeout=60,
            max_size=None,
            proxy=None,
        )
        connected = time.perf_counter() - start
        return [connected + seconds for seconds in await self._run(page_name=self.page)]

    async def move(self, key, chance):
        """Move a slider to a random stop."""
        slider = self.sliders[key]
        if slider.options:
            value = {"string_array_value": {"data": [chance.choice(slider.options)]}}
        else:
            steps = chance.randint(0, round((slider.max - slider.min) / slider.step))
            value = {"double_array_value": {"data": [slider.min + steps * slider.step]}}
        return await self._change(key, {"id": slider.id} | value)

    async def reach_for(self, key):
        """Ask for a slider's frames, as a browser does when those that it has no longer hold."""
        request = {"id": time.time_ns() // 1000, "page": self.page or "explore", "hand": key}
        value = json.dumps({"requests": [request]})
        return await self._change("bridge", {"id": self.bridge, "json_value": value})

    async def _change(self, key, state):
        self.widgets[key] = state
        return await self._run(
            page_script_hash=self.page_hash,
            fragment_id=self.fragment,
            widget_states={"widgets": self.widgets.values()},
        )

    async def leave(self):
        await self.socket.close()

    async def _run(self, **request):
        """Seconds until the score, and until the run's end, frames included."""
        start, scored = time.perf_counter(), None
        hashes = [each for run in self.cached for each in run]
        request |= {"query_string": self.query, "cached_message_hashes": hashes}
        self.cached.append([])
        await self.socket.send(BackMsg(rerun_script=request).SerializeToString())
        async for data in self.socket:
            reply = ForwardMsg.FromString(data)
            if reply.metadata.cacheable or reply.ref_hash:
                self.cached[-1].append(reply.ref_hash or reply.hash)
            if reply.HasField("navigation"):
                self.page_hash = reply.navigation.page_script_hash
            element = reply.delta.new_element
            # A scene that the browser has kept comes as a reference.
            is_kept = reply.ref_hash in self.scenes
            sent = element.markdown.body.encode() + element.bidi_component.bytes
            if is_kept or _SCORE.search(sent):
                self.scenes.add(reply.ref_hash or reply.hash)
                scored = scored or time.perf_counter() - start
            if element.HasField("exception"):
                raise RuntimeError("the page raised")
            if element.HasField("slider"):
                self.sliders[element.slider.id.rpartition("-")[2]] = element.slider
                self.fragment = reply.delta.fragment_id
            if element.bidi_component.id.endswith("-bridge"):
                self.bridge = element.bidi_component.id
            if element.text_input.id.endswith("-receipt"):
                self.widgets["receipt"] = {
                    "id": element.text_input.id,
                    "string_value": element.text_input.value,
                }
            if reply.HasField("script_finished") and scored:
                return scored, time.perf_counter() - start
        raise RuntimeError("the connection closed")
