"""The page's promises about uploads, checked on a real server."""

import json
import sys
import time
import urllib.request

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.app.activations import layers, npy, npz, plain_cka
from tests.browser.driving import PATIENCE_MS, choose, link_values, score, settle
from tests.browser.uploading import OWN_FILES, file_input, repeat_with_large_file, upload
from tests.relay import relay_to
from tests.serving import ROOT, free_port, running, serve

MEGABYTE = 2**20
# The server reports each file that it opens for writing, and each upload or layer that it takes
# hold of or lets go. Its biased score for a layer named "endless" never ends.
WATCHED_APP = f"""
import os, sys, time, weakref
from pathlib import Path
from streamlit.typing import UploadedFile
from cka_core import layers
from cka_explorer.readers.model import Layer

def watch(kind, make):
    def init(self, *args, **kwargs):
        make(self, *args, **kwargs)
        print("taken", flush=True)
        weakref.finalize(self, print, "let go", flush=True)
    kind.__init__ = init

def audit(event, args):
    if event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR):
        if isinstance(args[0], str) and "__pycache__" not in args[0]:
            print("writes to", args[0], flush=True)

def endless(xs, ys, options, progress, compare=layers.compare_layers):
    while "endless" in xs and not options.debiased:
        progress(0.5)
        time.sleep(0.05)
    return compare(xs, ys, options, progress)

if layers.compare_layers.__name__ != "endless":
    layers.compare_layers = endless
    watch(Layer, Layer.__init__)
    watch(UploadedFile, UploadedFile.__init__)
    sys.addaudithook(audit)

from cka_explorer.live.shell import run_app
from cka_explorer.views.catalogue import VIEWS
run_app(Path({str(ROOT / "pages")!r}), VIEWS)
"""


def held(server):
    log = server.log()
    return log.count("taken") - log.count("let go")


def uploaded_bytes(server):
    """Streamlit keeps this figure for a few seconds, so wait for it to change."""
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    lines = direct.open(f"{server.url}/_stcore/metrics").read().decode().splitlines()
    return sum(int(line.split()[-1]) for line in lines if "UploadedFileManager" in line)


def eventually(condition):
    deadline = time.monotonic() + PATIENCE_MS / 1000
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.2)


@pytest.fixture
def watched_server(tmp_path):
    (tmp_path / "app.py").write_text(WATCHED_APP)
    flags = ["--server.disconnectedSessionTTL=4", "--runner.postScriptGC=false"]
    with serve(tmp_path / "app.py", *flags, env={"PYTHONPATH": str(ROOT)}) as server:
        yield server


def test_200_mb_stay_in_memory_private_and_are_freed_on_leaving(visit, watched_server, tmp_path):
    path = tmp_path / "secret.npy"
    np.save(path, np.random.RandomState(0).random_sample((200 * MEGABYTE // 128 - 1, 16)))
    assert path.stat().st_size == 200 * MEGABYTE
    page = visit(OWN_FILES, on=watched_server)
    start = len(watched_server.log())
    file_input(page, "x").set_input_files(path)
    expect(score(page)).to_have_text("1.00000000")
    expect(page.get_by_text("a random 500 of the rows")).to_be_visible()
    path.unlink()
    assert "writes to" not in watched_server.log()[start:]
    assert uploaded_bytes(watched_server) == 200 * MEGABYTE

    other = visit(OWN_FILES, on=watched_server)
    expect(other.get_by_text("Bring two sets of activations")).to_be_visible()
    assert "secret" not in other.content()
    other.close()

    # The last visitor of a quiet server is the one whom Streamlit would never clear away.
    page.locator(".st-key-your_data-debiased").get_by_text("Debiased").click()
    expect(page.get_by_text("Debiased linear CKA")).to_be_visible()
    settle(page)
    assert held(watched_server) > 0
    page.close()
    eventually(lambda: uploaded_bytes(watched_server) == held(watched_server) == 0)


def test_the_server_holds_the_limits_that_the_host_set(visit):
    limits = {"CKA_EXPLORER_MAX_UPLOAD_MB": "1", "CKA_EXPLORER_MAX_UNPACKED_MB": "1"}
    ramp = npy(np.arange(100_000.0))
    limits["CKA_EXPLORER_MAX_TOTAL_MB"] = "3"
    with serve(ROOT / "app.py", "--server.disconnectedSessionTTL=4", env=limits) as server:
        page = visit(OWN_FILES, on=server)
        stated = "a file may have 1 MB, and all your files together 2 MB"
        expect(page.get_by_text(stated)).to_be_visible()
        small = npz(layers(["a"]))
        with page.expect_request(lambda request: request.method == "PUT") as sent:
            upload(page, "x", {"small.npz": small})
        expect(score(page)).to_have_text("1.00000000")

        assert repeat_with_large_file(sent.value, 3 * MEGABYTE) == 413

        fits = npy(np.ones((100_000, 1)))
        upload(page, "y", {f"{name}.npy": fits for name in "abc"})
        expect(page.get_by_text("Your files would pass the limit of 2 MB")).to_have_count(1)
        eventually(lambda: uploaded_bytes(server) == len(small) + 2 * len(fits))

        # All visitors together.
        other = visit(OWN_FILES, on=server)
        upload(other, "x", {"first.npy": ramp})
        expect(score(other)).to_have_text("1.00000000")
        upload(other, "y", {"second.npy": ramp})
        expect(other.get_by_text("at most 3 MB for all visitors")).to_be_visible()
        eventually(lambda: uploaded_bytes(server) == len(small) + 2 * len(fits) + len(ramp))
        other.get_by_role("button", name="Remove second.npy").click()
        expect(score(other)).to_have_text("1.00000000")
        page.close()
        eventually(lambda: uploaded_bytes(server) == len(ramp))
        upload(other, "y", {"second.npy": ramp})
        expect(other.get_by_text("100,000 samples ×")).to_have_count(2)


def test_a_heavy_job_holds_up_only_heavy_jobs_and_only_while_it_is_wanted(visit, watched_server):
    first, second = (visit(OWN_FILES, on=watched_server) for _ in range(2))
    upload(first, "x", {"a.npz": npz(layers(["endless"], rows=2000))})
    expect(first.get_by_text("Comparing the layers")).to_be_visible()

    upload(second, "x", {"small.npz": npz(layers(["b"]))})
    expect(score(second)).to_have_text("1.00000000")
    second.get_by_role("button", name="Remove small.npz").click()
    expect(score(second)).to_have_count(0)
    upload(second, "x", {"large.npz": npz(layers(["b"], rows=2000))})
    expect(second.get_by_text("You are number 1 in the queue")).to_be_visible()
    expect(score(visit("/your_data?images=10", on=watched_server))).to_contain_text("0.")

    first.locator(".st-key-your_data-debiased").get_by_text("Debiased").click()
    expect(score(second)).to_have_text("1.00000000")
    settle(first)
    settle(second)

    first.locator(".st-key-your_data-debiased").get_by_text("Debiased").click()
    expect(first.get_by_text("Comparing the layers")).to_be_visible()
    second.locator(".st-key-your_data-debiased").get_by_text("Debiased").click()
    expect(second.get_by_text("You are number 1 in the queue")).to_be_visible()
    first.close()
    expect(second.get_by_text("Debiased linear CKA")).to_be_visible()
    expect(second.get_by_text("in the queue")).to_have_count(0)


def upload_a_pair(page):
    x, y = layers("xy").values()
    upload(page, "x", {"mine.npy": npy(x)})
    upload(page, "y", {"y.npy": npy(y)})
    expect(score(page)).to_have_text(f"{plain_cka(x, y):.8f}")
    settle(page)
    return plain_cka(x, y)


def expect_to_start_again(page):
    expect(page.get_by_text("The server no longer has your files")).to_be_visible()
    expect(page.get_by_text("mine.npy")).to_have_count(0)
    expect(score(page)).to_have_count(0)
    settle(page)
    upload_a_pair(page)
    expect(page.get_by_text("no longer has your files")).to_have_count(0)


def test_uploads_outlast_a_short_break_and_a_long_one_is_explained(visit):
    with (
        serve(ROOT / "app.py", "--server.disconnectedSessionTTL=16") as server,
        relay_to(server) as relay,
    ):
        # The kernel of another page stays there.
        page = visit("/?kernel=RBF", on=relay)
        page.get_by_role("link", name="Your data").click()
        choose(page, "source", "Your files")
        expected = upload_a_pair(page)
        assert link_values(page) == {"source": "Your files"}

        with page.expect_websocket() as reconnected:
            relay.cut()
            expect(page.get_by_text("Connecting")).to_be_visible()
            relay.is_down = False
        reconnected.value.wait_for_event("framereceived")
        settle(page)
        with page.expect_download() as arriving:
            page.get_by_role("button", name="JSON").click()
        np.testing.assert_allclose(json.loads(arriving.value.path().read_text())["cka"], expected)

        relay.cut()
        eventually(lambda: uploaded_bytes(server) == 0)
        relay.is_down = False
        expect_to_start_again(page)


def test_a_restart_is_explained(visit):
    port = free_port()
    command = [sys.executable, "-m", "cka_explorer", "--port", str(port), "--no-browser"]
    with running(command, port) as server:
        page = visit(OWN_FILES, on=server)
        upload_a_pair(page)
    with running(command, port) as server:
        expect_to_start_again(page)
        assert "Traceback" not in server.log()
