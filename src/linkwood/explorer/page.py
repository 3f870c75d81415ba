"""Puts the style, the modules and the data into one HTML page that needs nothing else."""

import base64
import hashlib
import json
from importlib import resources
from string import Template
from typing import Any

import numpy as np

_START = 'import "cutter/main.js";'


def to_json(content: Any) -> str:
    """JSON without a ``<``, so that no name ends a script element. `payload.js` reads it."""
    text = json.dumps(content, default=_packed, separators=(",", ":"), allow_nan=False)
    return text.replace("<", "\\u003c")


def render(content: dict[str, Any]) -> str:
    """The page. Its policy lets it reach no address, or only its own server if it is live."""
    web = resources.files("linkwood.explorer") / "web"
    imports = {
        f"cutter/{file.name}": f"data:text/javascript;base64,{_base64(file.read_bytes())}"
        for file in web.iterdir()
        if file.name.endswith(".js")
    }
    modules = json.dumps({"imports": imports}, sort_keys=True)
    policy = (
        f"default-src 'none'; script-src data: {_digest(modules)} {_digest(_START)}; "
        "style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'"
    )
    return Template((web / "page.html").read_text("utf-8")).substitute(
        policy=f"{policy}; connect-src 'self'" if content["live"] else policy,
        style=(web / "page.css").read_text("utf-8"),
        payload=to_json(content),
        modules=modules,
        start=_START,
    )


def _packed(array: np.ndarray) -> dict[str, str]:
    """Floats keep all 64 bits, so that the page compares heights exactly as `Tree.cut` does."""
    dtype = np.dtype({"f": "<f8", "i": "<i4", "u": "u1"}[array.dtype.kind])
    return {"dtype": dtype.name, "base64": _base64(np.asarray(array, dtype).tobytes())}


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()


def _digest(script: str) -> str:
    return f"'sha256-{_base64(hashlib.sha256(script.encode()).digest())}'"
