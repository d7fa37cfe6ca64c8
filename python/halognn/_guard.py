"""Becomes a command that gets a signal when its parent dies, even of SIGKILL.

Usage: _guard.py PARENT SIGNAL COMMAND...
"""

import ctypes
import os
import sys

PR_SET_PDEATHSIG = 1

if __name__ == "__main__":
    parent, signal, *command = sys.argv[1:]
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, ctypes.c_ulong(int(signal)))
    if os.getppid() != int(parent):
        sys.exit(1)
    try:
        os.execvp(command[0], command)
    except OSError as error:
        sys.exit(f"halognn: error: cannot start {command[0]}: {error.strerror}")
