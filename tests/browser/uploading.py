"""Hand files to the Your data page."""

import requests

OWN_FILES = "/your_data?source=Your+files"


def file_input(page, side):
    return page.locator(f".st-key-files-{side} input[type=file]")


def upload(page, side, files):
    """`files` maps names to bytes."""
    kind = "application/octet-stream"
    payloads = [{"name": name, "mimeType": kind, "buffer": data} for name, data in files.items()]
    file_input(page, side).set_input_files(payloads)


def repeat_with_large_file(put, size):
    """The status of an upload's request with another file, as if a browser skipped its check."""
    headers = {name: put.header_value(name) for name in ("cookie", "x-xsrftoken")}
    with requests.Session() as direct:
        direct.trust_env = False
        # Only the status is read: a server that refuses may hang up before the rest of its answer.
        with direct.put(put.url, headers=headers, files={"f": bytes(size)}, stream=True) as answer:
            return answer.status_code
