"""Puts Conduit's hook into aider. Python runs this, as sitecustomize, before any script."""

import os
import sys

TRIPWIRE = "--conduit-could-not-load-its-hook"
HERE = os.path.dirname(__file__)


def run_hidden_sitecustomize():
    """Runs the installation's own module of this name, on which Homebrew's Python depends."""
    this = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ModuleNotFoundError:
        sys.modules[__name__] = this


def install_hook():
    sys.path.append(HERE)
    import conduit_hook  # noqa: F401

    sys.path.remove(HERE)
    # What aider starts gets the person's own PYTHONPATH.
    own = [entry for entry in os.environ.pop("PYTHONPATH").split(os.pathsep) if entry != HERE]
    if own:
        os.environ["PYTHONPATH"] = os.pathsep.join(own)
    # Python goes on after an error here. aider then stops at this flag, which it does not know.
    sys.argv.remove(TRIPWIRE)


sys.path.remove(HERE)
run_hidden_sitecustomize()
if TRIPWIRE in sys.argv:
    install_hook()
