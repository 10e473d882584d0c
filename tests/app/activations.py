"""Small stand-ins for a visitor's files, and the plain formula to check their scores."""

import io

import numpy as np

NASTY_NAMES = ["007", "1e3", "2024-01-02", "=1+1", "<b>b", "&amp;", "$x$", "[a](b)", "*c*", "%{x}"]


def layers(names, seed=0, rows=60, features=7):
    """Layers that share some structure, whatever the seed."""
    common = np.random.RandomState(99).standard_normal((rows, 3))
    random = np.random.RandomState(seed)
    return {
        name: common @ random.standard_normal((3, features))
        + 2 * random.standard_normal((rows, features))
        for name in names
    }


def npz(arrays):
    file = io.BytesIO()
    np.savez(file, **arrays)
    return file.getvalue()


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def plain_cka(x, y):
    x, y = x - x.mean(axis=0), y - y.mean(axis=0)
    norm = np.linalg.norm
    return norm(x.T @ y) ** 2 / (norm(x.T @ x) * norm(y.T @ y))
