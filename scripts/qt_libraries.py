"""Installs what Qt needs from a Linux system. Its wheels for Windows and macOS hold everything."""

import os
import sys

from environment import ROOT


def provide() -> None:
    """Installs what is missing, or says how. It never stops the caller: Wayland does without most of it."""
    sys.path.insert(0, str(ROOT))
    from gui.system_libraries import install_command, missing

    if sys.platform != "linux" or not (lacking := missing()):
        return
    command = install_command(lacking)
    if command and os.geteuid() == 0:
        import subprocess

        print(f"Installing what Qt needs: {command}", file=sys.stderr)
        unattended = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
        subprocess.run(command, shell=True, env=unattended, stdin=subprocess.DEVNULL, stdout=sys.stderr)
        if not (lacking := missing()):
            return
    advice = f"Install with:\n  sudo sh -c '{command}'" if command else "Install with your package manager."
    print(f"The window needs {', '.join(lacking)}. {advice}", file=sys.stderr)
