"""Runs the program, passes on what it says, and leaves no process behind."""

import collections
import contextlib
import json
import os
import selectors
import signal
import subprocess
import sys
from pathlib import Path
from typing import Any

from halognn._launcher import child_environment
from halognn.errors import Error, InputError, Stopped

EXIT_BAD_INPUT = 2
EXIT_STOPPED = 75
EXIT_NO_LIBRARY = 127
SECONDS_TO_END = 3


class Listener:
    """Hears a job, and by default says nothing."""

    def spelt(self, message: str) -> str:
        return message

    def note(self, line: str) -> None:
        pass

    def status(self, line: str) -> None:
        pass

    def epoch(self, record: dict[str, Any]) -> None:
        pass


class _Child:
    def __init__(self, command: list[str], listener: Listener, folder: Path | None) -> None:
        self.listener = listener
        self.output = bytearray()
        self.unread = b""
        self.cause = ""
        self.last_lines: collections.deque[str] = collections.deque(maxlen=20)
        self.in_banner = False
        self.has_epochs = False
        self.is_stopping = False
        last_signal = signal.SIGUSR1 if "--events" in command else signal.SIGTERM
        guard = [sys.executable, "-I", "-S", str(Path(__file__).with_name("_guard.py"))]
        # A session of its own keeps Ctrl-C from mpirun, which would kill the ranks as they save.
        self.process = subprocess.Popen(
            [*guard, str(os.getpid()), str(last_signal.value), *command],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=folder,
            env=child_environment(),
            start_new_session=True,
        )

    def hear(self, line: str) -> None:
        if line.startswith("halognn: event: "):
            event = json.loads(line.removeprefix("halognn: event: "))
            self.has_epochs = True
            if "status" in event:
                self.listener.status(event["status"])
            elif not self.is_stopping:
                self.listener.epoch(event)
        elif line.startswith(("halognn: error: ", "stopped after ")):
            self.cause = self.cause or line.removeprefix("halognn: error: ")
        elif line.startswith("-" * 20):
            self.in_banner = not self.in_banner
        elif line.strip():
            self.last_lines.append(line)
            # What a launcher says matters only if the program says nothing.
            if not (self.cause or self.in_banner or line.startswith(("srun:", "mpiexec:"))):
                self.listener.note(line)

    def follow(self) -> None:
        with selectors.DefaultSelector() as waiting:
            for pipe in filter(None, (self.process.stdout, self.process.stderr)):
                waiting.register(pipe, selectors.EVENT_READ)
            while waiting.get_map():
                for ready, _ in waiting.select():
                    if not (block := os.read(ready.fd, 1 << 16)):
                        waiting.unregister(ready.fileobj)
                    elif ready.fileobj is self.process.stdout:
                        self.output += block
                    else:
                        *lines, self.unread = (self.unread + block).split(b"\n")
                        for line in lines:
                            self.hear(line.decode(errors="replace"))
        self.process.wait()

    def stop(self) -> None:
        """Waits for a checkpoint if there is work to lose. A second Ctrl-C does not."""
        self.is_stopping = True
        self.unread = b""
        if self.has_epochs and self.process.poll() is None:
            self.process.send_signal(signal.SIGUSR1)
            # The display itself may be what failed.
            with contextlib.suppress(Exception):
                self.listener.note("stopping after this epoch; interrupt again to end it now")
            self.listener = Listener()
            self.follow()

    def end(self) -> None:
        try:
            if self.process.poll() is None:
                self.process.terminate()
                with contextlib.suppress(subprocess.TimeoutExpired):
                    self.process.communicate(timeout=SECONDS_TO_END)
        finally:
            if self.process.poll() is None:
                os.killpg(self.process.pid, signal.SIGKILL)
            # This closes the pipes and reaps it.
            self.process.__exit__(None, None, None)

    def failure(self) -> Error:
        status = self.process.returncode
        if self.cause:
            kinds = {EXIT_BAD_INPUT: InputError, EXIT_STOPPED: Stopped}
            return kinds.get(status, Error)(self.listener.spelt(self.cause))
        if status == -signal.SIGKILL:
            ending = "was killed, as happens when memory runs out"
        elif status < 0:
            ending = f"ended on a signal ({signal.strsignal(-status)})"
        elif status == EXIT_NO_LIBRARY:
            ending = "cannot start; install the system packages that its README names"
        else:
            ending = f"ended with status {status}"
        return Error("\n".join([f"halognn {ending}", *self.last_lines]))


def run_child(command: list[str], listener: Listener, folder: Path | None = None) -> str:
    """Returns its standard output."""
    child = _Child(command, listener, folder)
    try:
        child.follow()
    except BaseException:
        child.stop()
        raise
    finally:
        child.end()
    if child.process.returncode != 0:
        raise child.failure()
    return child.output.decode(errors="replace")
