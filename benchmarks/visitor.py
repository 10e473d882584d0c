"""A visitor without a browser: Streamlit's own messages over a real websocket."""

import asyncio
import json
import re
import secrets
import time
from collections import deque
from urllib.parse import urlsplit

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

from cka_explorer.formatting import LARGE_DECIMALS, SCORE_DECIMALS

_QUIET_DECIMALS = SCORE_DECIMALS - LARGE_DECIMALS
_SCORE = re.compile(rb"(^|>)\d\.\d{%d}(<span>)?\d{%d}" % (LARGE_DECIMALS, _QUIET_DECIMALS))


class Visitor:
    def __init__(self, url, link):
        self.address = url.replace("http", "ws", 1) + "/_stcore/stream"
        self.page, self.query = urlsplit(link).path.strip("/"), urlsplit(link).query
        self.page_hash = ""
        # By key: each control as drawn, with its fragment, and its value as a browser sends it.
        self.controls, self.widgets = {}, {}
        # As a browser does, it keeps large messages for 20 runs, and names them to the server.
        self.cached = deque(maxlen=20)
        # Each scene by its hash, with whether it said that the server was quiet.
        self.scenes, self.is_quiet = {}, False
        self.rests = []  # the times of the runs for a resting slider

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
        """Move a slider to a random stop, or type one of 100 small matrices into a box.

        A slider rests before it is let go, which costs a run if the server has invited that.
        """
        control, fragment = self.controls[key]
        if control.DESCRIPTOR.name == "TextArea":
            value = {"string_value": f"{chance.randrange(10)} 1\n0 {chance.randrange(10)}\n2 2"}
        elif control.options:
            value = {"string_array_value": {"data": [stop := chance.choice(control.options)]}}
        else:
            steps = chance.randint(0, round((control.max - control.min) / control.step))
            value = {"double_array_value": {"data": [stop := control.min + steps * control.step]}}
        if self.is_quiet and control.DESCRIPTOR.name == "Slider":
            text = f"{stop:.12g}" if isinstance(stop, float) else stop
            self.rests.append(await self._ask(rest={key: text}))
            await asyncio.sleep(0.1)
        return await self._change(key, {"id": control.id} | value, fragment)

    async def reach_for(self, key):
        """Ask for a slider's frames, as a browser does when those that it has no longer hold."""
        return await self._ask(hand=key)

    async def _ask(self, **request):
        request |= {"id": time.time_ns() // 1000, "page": self.page or "explore"}
        value = json.dumps({"requests": [request]})
        bridge, fragment = self.controls["bridge"]
        return await self._change("bridge", {"id": bridge.id, "json_value": value}, fragment)

    async def _change(self, key, state, fragment):
        self.widgets[key] = state
        return await self._run(
            page_script_hash=self.page_hash,
            fragment_id=fragment,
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
            text = (element.markdown.body + element.html.body).encode()
            if not scored and (is_kept or _SCORE.search(text + element.bidi_component.bytes)):
                is_quiet = b'"isQuiet":true' in element.bidi_component.bytes
                self.is_quiet = self.scenes.setdefault(reply.ref_hash or reply.hash, is_quiet)
                scored = time.perf_counter() - start
            if element.HasField("exception"):
                raise RuntimeError("the page raised")
            kind = element.WhichOneof("type")
            if kind in ("slider", "text_area") or element.bidi_component.id.endswith("-bridge"):
                control = getattr(element, kind)
                self.controls[control.id.rpartition("-")[2]] = control, reply.delta.fragment_id
            if element.text_input.id.endswith("-receipt"):
                self.widgets["receipt"] = {
                    "id": element.text_input.id,
                    "string_value": element.text_input.value,
                }
            if reply.HasField("script_finished") and scored:
                return scored, time.perf_counter() - start
        raise RuntimeError("the connection closed")
