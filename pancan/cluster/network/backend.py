"""Loads Keras so that a user's own Keras settings can neither break a fit nor change its result."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec
from tempfile import TemporaryDirectory
from typing import Any

from pancan.errors import InputError

# Keras requires none of these, but loads each that it finds, for features that training does not use.
_OPTIONAL = ("IPython", "PIL", "jax", "matplotlib", "pandas", "pyarrow", "scipy", "sklearn", "torch")


@contextmanager
def quick_import() -> Iterator[None]:
    """Halves the time that Keras takes to load. It changes the whole process, which must be pancan's own."""
    hidden = [] if _wants_jax() else [name for name in _OPTIONAL if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]  # None marks a module as absent
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
        for name in hidden:
            del sys.modules[name]


def _wants_jax() -> bool:
    return os.environ.get("KERAS_BACKEND") == "jax" and find_spec("jax") is not None


def load_keras() -> Any:
    os.environ.update(
        KERAS_BACKEND="jax" if _wants_jax() else "tensorflow",
        # Several threads add up gradients in an order that depends on their number, and gain little here.
        TF_NUM_INTRAOP_THREADS="1",
        TF_NUM_INTEROP_THREADS="1",
        # oneDNN is no faster at this size, and announces itself at any log level.
        TF_ENABLE_ONEDNN_OPTS="0",
    )
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    keras = _import_without_its_settings_file()
    if keras.config.backend() not in ("tensorflow", "jax") or keras.config.floatx() != "float32":
        raise InputError(
            f"Keras was already loaded for {keras.config.backend()} and {keras.config.floatx()}, and "
            "clustering needs tensorflow and float32. Cluster in a new Python process."
        )
    return keras


def _import_without_its_settings_file() -> Any:
    own_home = os.environ.get("KERAS_HOME")
    with TemporaryDirectory() as empty:
        os.environ["KERAS_HOME"] = empty
        try:
            return import_module("keras")
        finally:
            del os.environ["KERAS_HOME"]
            if own_home is not None:
                os.environ["KERAS_HOME"] = own_home
