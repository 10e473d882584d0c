"""The two uploaders, and the life of the workspace that holds their files."""

import math

import streamlit as st
from streamlit.typing import UploadedFile

from cka_explorer.figures.prose import aside, prose
from cka_explorer.formatting import trimmed
from cka_explorer.live import internals, stage
from cka_explorer.live import session as sessions
from cka_explorer.live.uploads import guard
from cka_explorer.live.uploads.workspace import Workspace
from cka_explorer.readers.limits import MEGABYTE, Limits

Files = dict[str, list[UploadedFile]]  # by side

_WORKSPACE = "_workspace"
_INVITATION = """## Bring two sets of activations

A layer’s activations are the numbers that its neurons give for an input. Run **the same inputs, in
the same order,** through both networks, and save a matrix for each layer, with **one row for each
input**. The matrices may have different numbers of columns.

- One matrix for X and one for Y give a score. Several give a table of scores.
- If you upload files for X alone, its layers are compared with each other.
- You can upload .npy, .npz, safetensors, Parquet, CSV (also as .csv.gz), TSV, text, JSON, .xlsx,
  and word vectors in word2vec or GloVe text. Pickles, such as .pt files, are refused because they
  can run code.

```
# outputs: {layer’s name: tensor}
np.savez("model_a.npz", **{
  name: t.detach().float().cpu().numpy()
  for name, t in outputs.items()
})
```"""


def has_workspace() -> bool:
    return _WORKSPACE in st.session_state


def current_workspace() -> Workspace:
    workspace: Workspace = st.session_state[_WORKSPACE]
    return workspace


def forget_uploads() -> None:
    if has_workspace():
        del st.session_state[_WORKSPACE]
        internals.drop_files(internals.visitor_id())


def choose_files(limits: Limits) -> Files:
    notes = sessions.current().notes
    if not has_workspace():
        notes["lost"] = notes.get("uploads", False)
        st.session_state[_WORKSPACE] = Workspace()
        guard.free_when_visitor_leaves()
    files = {}
    for side, column in zip("XY", st.columns(2, gap="medium"), strict=True):
        # No `type`: the readers go by content, and explain what to do with a .pt file.
        files[side] = column.container(key=f"files-{side.lower()}").file_uploader(
            f"Files for {side}",
            accept_multiple_files=True,
            # A new workspace has none of the files that the old uploader would go on listing.
            key=f"_upload-{side}-{current_workspace().name}",
            max_upload_size=math.ceil(limits.max_upload_mb * MEGABYTE / 1e6),
        )
    notes["uploads"] = any(files.values())
    notes["lost"] = notes.get("lost") and not notes["uploads"]
    return files


def keep_out_of_sight(limits: Limits) -> None:
    """An uploader that leaves the page forgets its files, so it only hides behind the example."""
    choose_files(limits)
    st.html("<style>.st-key-own-uploaders{display:none}</style>")


def invite() -> None:
    if sessions.current().notes["lost"]:
        st.warning(
            "The server no longer has your files: it was restarted, or the connection was away "
            "for too long. Upload them again. The kernel settings were kept."
        )
    stage.show("invitation", prose(_INVITATION))


def state_limits(limits: Limits) -> None:
    terms = aside(
        f"**Limits:** a file may have {limits.max_upload_mb:,} MB, and all your files together "
        f"{limits.max_visitor_mb:,} MB. X and Y may each have {limits.max_layers:,} layers, and "
        f"{limits.max_unpacked_mb:,} MB once unpacked. The RBF kernel takes up to "
        f"{limits.max_rbf_rows:,} rows. All visitors share {limits.max_total_mb:,} MB.\n\n"
        "**Privacy:** your files go to the server that runs this page, where no other visitor can "
        "see them. They are never written to disk or put in a link, and are freed about "
        f"{trimmed(internals.grace_seconds(), 0)} seconds after you close the tab. If you "
        "reload, or go to another page, you will need to upload them again."
    )
    stage.show("terms", terms)
