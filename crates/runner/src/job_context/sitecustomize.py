"""Makes Python import a worktree's code wherever it would import the user's checkout.

An editable install points at the checkout, through `sys.path` or through a finder of its own.
Every Python that starts in a worktree loads this file, so it must stay valid for Python 3.7.
"""

from __future__ import annotations

import os
import re
import sys
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec, spec_from_file_location

CHECKOUT = os.environ.get("GATEWRIGHT_CHECKOUT", "")
WORKTREE = os.environ.get("GATEWRIGHT_WORKTREE", "")
HERE = os.path.dirname(os.path.abspath(__file__))
# A `setup` that installs into a shared environment points it at whichever worktree came last.
COPY_OF_PROJECT = re.compile(
    "(?:.*/gatewright-trial-[^/]+/[^/]+|"
    + re.escape(CHECKOUT)
    + r"(?:/\.gatewright/runs/[^/]+/worktrees/[^/]+)?)(/.*|$)"
)


def is_within(place: str, folder: str) -> bool:
    return (place + "/").startswith(folder + "/")


def in_worktree(place: str) -> str | None:
    """Where the worktree has this file or folder, if it is one of another copy of the project."""
    real = os.path.realpath(place).replace(os.sep, "/")
    found = COPY_OF_PROJECT.match(real)
    if not found or is_within(real, WORKTREE) or is_within(real, os.path.realpath(HERE)):
        return None
    # An environment or an interpreter that lies in the checkout is no part of the project.
    prefixes = [os.path.realpath(prefix) for prefix in (sys.prefix, sys.base_prefix)]
    is_installed = "/site-packages/" in real + "/" or any(
        is_within(real, prefix) and not is_within(CHECKOUT, prefix) for prefix in prefixes
    )
    return None if is_installed else WORKTREE + found.group(1)


class WorktreeFinder:
    """Asks the other finders, and looks in the worktree for what they find in the checkout."""

    def __init__(self) -> None:
        self.asking: set[str] = set()

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        # Another finder that asks all the others would ask this one again.
        if name in self.asking:
            return None
        self.asking.add(name)
        try:
            finders = (getattr(finder, "find_spec", None) for finder in list(sys.meta_path))
            specs = (find(name, path, target) for find in finders if find)
            spec: ModuleSpec | None = next((each for each in specs if each), None)
        finally:
            self.asking.discard(name)
        own = spec and spec.has_location and spec.origin and in_worktree(spec.origin)
        if not spec or not own:
            return spec
        if not os.path.exists(own):
            raise ModuleNotFoundError(
                f"No module named {name!r} in the worktree. The checkout has {spec.origin};"
                " if that is generated, list it in .worktreeinclude",
                name=name,
            )
        folders = [os.path.dirname(own)] if spec.submodule_search_locations is not None else None
        return spec_from_file_location(name, own, submodule_search_locations=folders)


def load_shadowed_customization() -> None:
    # A run that starts inside another run's worktree has two copies of this file on its path.
    others = [entry for entry in sys.path if not re.search("/tasks/[^/]+/python$", entry)]
    spec = PathFinder.find_spec("sitecustomize", others)
    if spec and spec.loader:
        spec.loader.exec_module(module_from_spec(spec))


def is_meant_for_checkout() -> bool:
    """A program that starts in the checkout, or is a script of it, such as an agent's wrapper."""
    script = getattr(sys, "argv", [""])[0]
    return any(in_worktree(place) for place in (".", script) if os.path.exists(place))


if CHECKOUT and WORKTREE and not is_meant_for_checkout():
    # The checkout's entry stays, behind the worktree's, for the package's metadata.
    sys.path[:] = [place for entry in sys.path for place in (in_worktree(entry), entry) if place]
    sys.meta_path.insert(0, WorktreeFinder())
load_shadowed_customization()
