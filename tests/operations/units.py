"""Stands in for systemd: it runs a unit file's command as systemd would, and waits for its READY=1."""

import os
import shlex
import socket
import subprocess


class Unit:
    """A service of Type=notify. `localise` rewrites the paths and ports of a text for the test's machine."""

    def __init__(self, lab, name, text, localise):
        self.lab, self.name, self.enabled, self.process = lab, name, False, None
        self.settings = dict(line.split("=", 1) for line in localise(text).splitlines()
                             if "=" in line and not line.startswith("#"))
        assert self.settings["Type"] == "notify"

    def environment(self):
        lines = [self.settings["Environment"]] if "Environment" in self.settings else []
        file = self.settings.get("EnvironmentFile", "").removeprefix("-")
        if os.path.exists(file):
            with open(file) as opened:
                lines += opened.read().splitlines()
        return dict(line.split("=", 1) for line in lines)

    def start(self, **variables):
        path = self.lab.dir / f"{self.name}.notify"
        path.unlink(missing_ok=True)
        variables |= self.environment() | {"NOTIFY_SOCKET": str(path)}
        # systemd splits a word of the form $NAME at its spaces.
        command = [part for word in shlex.split(self.settings["ExecStart"])
                   for part in (variables.get(word[1:], "").split() if word.startswith("$") else [word])]
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as notices:
            notices.bind(str(path))
            notices.settimeout(60)
            self.process = self.lab.start(self.name, "env", *map("=".join, variables.items()), *command)
            while notices.recv(100) != b"READY=1":
                pass

    def stop(self):
        if process := self.process:
            self.process = None
            process.terminate()
            if process.wait(60) not in (0, int(self.settings.get("SuccessExitStatus", 0))):
                raise subprocess.CalledProcessError(process.returncode, self.name)
