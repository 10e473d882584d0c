"""Streamlit's insides. These fail when an upgrade moves one, and the app runs on without it."""

import ast
import inspect

import pytest

from cka_explorer.live import internals
from tests.app.opening import open_link, score
from tests.app.test_structure import IMPORTS, MODULES

PUBLIC = {"streamlit", "streamlit.components.v1", "streamlit.delta_generator", "streamlit.typing"}
CONTEXT = "streamlit.runtime.scriptrunner.get_script_run_ctx"


def test_one_module_touches_them():
    for name, imported in IMPORTS.items():
        insides = {m for m in imported if m.startswith(("streamlit", "starlette"))} - PUBLIC
        assert not insides or name == internals.__name__, name


def test_every_name_that_it_imports_is_there():
    tree = ast.parse(MODULES[internals.__name__].read_text(encoding="utf-8"))
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            module = __import__(node.module, fromlist=[alias.name for alias in node.names])
            assert all(hasattr(module, alias.name) for alias in node.names), node.module


def test_streamlit_still_reads_what_is_patched():
    from streamlit.components.v2.bidi_component import main
    from streamlit.runtime import app_session
    from streamlit.runtime.scriptrunner_utils.script_run_context import ScriptRunContext

    assert "make_bidi_component_presenter(" in inspect.getsource(main)
    assert "config.get_options_for_section(" in inspect.getsource(app_session)
    assert "in self.cached_message_hashes" in inspect.getsource(ScriptRunContext)


def test_a_run_that_starts_keeps_the_answer_that_a_chosen_file_waits_for():
    from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
    from streamlit.runtime.forward_msg_queue import ForwardMsgQueue

    open_link("/")
    queue, answer = ForwardMsgQueue(), ForwardMsg(file_urls_response={"response_id": "1"})
    queue.enqueue(answer)
    queue.clear(retain_lifecycle_msgs=True)
    assert queue.flush() == [answer]


def test_a_visit_misses_none_of_them(caplog):
    internals._report_missing.cache_clear()
    open_link("/").run()
    assert "Running without" not in caplog.text


@pytest.mark.parametrize(
    "path", [CONTEXT, "streamlit.components.v2.bidi_component.main", "streamlit.net_util"]
)
def test_a_missing_one_is_logged_once_and_the_page_runs(monkeypatch, caplog, path):
    open_link("/")
    internals._report_missing.cache_clear()
    if path == CONTEXT:
        monkeypatch.setattr(internals, "_context", object)
    else:
        monkeypatch.delattr(path)
        monkeypatch.setitem(__import__("sys").modules, path, None)
    app = open_link("/?noise=0.5").run().run()
    assert score(app) == "0.91626136"
    for _ in range(2):
        internals.address_in_the_room() if "net_util" in path else None
    logged = [line for line in caplog.messages if line.startswith("Running without")]
    assert logged and len(logged) == len(set(logged))
