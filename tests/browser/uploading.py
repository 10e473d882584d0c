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
    """The status of an upload's request with another file, as if a browser skipped its check.

    It is None if the server hangs up before it has the whole file.
    """
    headers = {name: put.header_value(name) for name in ("cookie", "x-xsrftoken")}
    with requests.Session() as direct:
        direct.trust_env = False
        try:
            return direct.put(put.url, headers=headers, files={"f": bytes(size)}).status_code
        except requests.ConnectionError:
            return None
