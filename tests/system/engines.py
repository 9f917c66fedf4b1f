"""Starts a real Docker Engine or Podman, with its own storage and socket, in private namespaces.

`find_engines` in scripts/common.sh puts their programs on PATH.
"""

import contextlib
import http.client
import io
import json
import shutil
import signal
import socket
import subprocess
import tarfile
from urllib.parse import quote

import network
from agents import wait_for

IMAGE = "test/web:1"
SERVE = "httpd -h /www; "
# A container's first process ignores every signal that it has no handler for.
WAIT = "while true; do sleep 3600 & wait; done"


class EngineUnavailable(Exception):
    def __str__(self):
        return f"no container engine can run here, because {self.args[0]}"


def isolate(*programs):
    """Starts this program again in private namespaces, if an engine can run there with these programs."""
    if missing := [name for name in (*programs, "busybox") if not shutil.which(name)]:
        raise EngineUnavailable(f"{missing[0]} is not on PATH")
    if not network.is_really_root():
        raise EngineUnavailable("this user is not root")
    try:
        network.isolate()
    except network.NamespacesUnavailable as reason:
        raise EngineUnavailable(reason) from None


class _SocketConnection(http.client.HTTPConnection):
    def __init__(self, path):
        super().__init__("localhost")
        self.sock = socket.socket(socket.AF_UNIX)
        self.sock.settimeout(120)
        try:
            self.sock.connect(str(path))
        except OSError:
            self.close()
            raise


def publishing(port, address=""):
    """Returns the settings of a container whose port 80 is published as this port of the host."""
    return {"HostConfig": {"PortBindings": {"80/tcp": [{"HostIp": address, "HostPort": str(port)}]}}}


def _image_archive():
    busybox, archive = shutil.which("busybox"), io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w", dereference=True) as tar:
        tar.add(busybox, "bin/busybox")
        for name in ("sh", "sleep", "httpd", "cat", "hostname", "mkdir", "test"):
            link = tarfile.TarInfo(f"bin/{name}")
            link.type, link.linkname = tarfile.SYMTYPE, "busybox"
            tar.addfile(link)
        page = tarfile.TarInfo("www/index.html")
        page.type, page.linkname = tarfile.SYMTYPE, "/etc/hostname"
        tar.addfile(page)
    return archive.getvalue()


class Engine:
    """An engine with one image, in which `SERVE` answers HTTP on port 80 with the container's name."""

    program = ""

    def __init__(self, lab):
        assert network.is_isolated(), "an engine changes the network, so call isolate() first"
        self.lab, self.dir, self.process = lab, lab.dir / self.program, None
        self.dir.mkdir()
        self.socket = self.dir / "api.sock"
        self.address = f"unix://{self.socket}"

    def command(self):
        raise NotImplementedError

    def __enter__(self):
        # The storage is in memory, and vanishes with the mounts that the engine makes in it.
        subprocess.run(["mount", "-t", "tmpfs", "none", self.dir], check=True)
        try:
            self.start()
            self.call("POST", f"/images/create?fromSrc=-&repo={quote(IMAGE)}", _image_archive())
            self.remove(self.run("first"))
        except OSError as error:
            self._unmount()
            raise EngineUnavailable(f"{self.program} cannot start a container: {error}") from error
        return self

    def __exit__(self, *_):
        self.process.send_signal(signal.SIGCONT)  # A test may have left it stopped, or ended.
        with contextlib.suppress(OSError):
            if self.process.poll() is not None:
                self.start()
            self.remove_all()
        self.stop()
        self._unmount()

    def _unmount(self):
        subprocess.run(["umount", "--lazy", self.dir], check=True)

    def start(self):
        self.process = self.lab.start(self.program, *self.command())
        wait_for(self.program, lambda: self.process.poll() is not None or self.call("GET", "/_ping"), 120)

    def stop(self):
        """Ends the engine. Its containers keep running."""
        self.process.terminate()
        self.process.wait()

    def connect(self):
        return _SocketConnection(self.socket)

    def open(self, method, path, body=None):
        """Returns the open reply. Raises OSError unless the engine has done what was asked."""
        connection, is_json = self.connect(), isinstance(body, dict)
        connection.request(method, f"/v1.41{path}", json.dumps(body) if is_json else body, {
            "Content-Type": "application/json" if is_json else "application/x-tar", "Connection": "close"})
        reply = connection.getresponse()
        if reply.status >= 400:
            raise OSError(f"{method} {path}: {reply.read().decode().strip()}")
        return reply

    def call(self, *request):
        with self.open(*request) as reply:
            return reply.read()

    def create(self, name, labels=None, on_stop="exit", before=SERVE, **config):
        """`before` is shell text that runs first, and `on_stop` is what SIGTERM runs."""
        self.call("POST", f"/containers/create?name={name}", {
            "Image": IMAGE, "Hostname": name, "Cmd": ["/bin/sh", "-c", f"trap '{on_stop}' TERM; {before}{WAIT}"],
            "Labels": {"SERVICE_NAME": name, **(labels or {})}, "ExposedPorts": {"80/tcp": {}}, **config})
        return name

    def run(self, name, *arguments, **config):
        self.tell(self.create(name, *arguments, **config), "start")
        return name

    def tell(self, name, action):
        """`action` is the end of a path, such as `pause` or `kill?signal=HUP`."""
        self.call("POST", f"/containers/{name}/{action}")

    def inspect(self, name):
        return json.loads(self.call("GET", f"/containers/{name}/json"))

    def execute(self, name, script):
        made = json.loads(self.call("POST", f"/containers/{name}/exec", {"Cmd": ["/bin/sh", "-c", script]}))
        self.call("POST", f"/exec/{made['Id']}/start", {"Detach": True})

    def remove(self, name):
        with contextlib.suppress(OSError):
            self.tell(name, "kill")  # Podman would otherwise wait for the stop timeout.
        self.call("DELETE", f"/containers/{name}?force=true")

    def remove_all(self):
        for container in json.loads(self.call("GET", "/containers/json?all=true")):
            self.remove(container["Id"])


class Docker(Engine):
    program = "dockerd"
    live_restore = True

    def command(self):
        return ["dockerd", "--config-file", self.lab.write(self.dir / "daemon.json", json.dumps({
            "hosts": [self.address], "data-root": str(self.dir / "data"), "exec-root": "/run/docker",
            "deprecated-key-path": str(self.dir / "key.json"), "storage-driver": "vfs", "live-restore": self.live_restore,
            "iptables": False, "ip-masq": False, "log-driver": "none", "log-level": "warn"}))]


class Podman(Engine):
    program = "podman"

    def client(self):
        """Returns the start of a command line that uses this engine's storage."""
        settings = self.lab.write(self.dir / "containers.conf", "[containers]\ndefault_ulimits = "
                                  '["nofile=1024:1024", "nproc=4096:4096"]\n')
        return ["env", f"CONTAINERS_CONF={settings}", "podman", f"--root={self.dir}/data",
                f"--network-config-dir={self.dir}/networks", "--storage-driver=vfs", "--runtime=runc",
                "--cgroup-manager=cgroupfs", "--events-backend=file"]

    def command(self):
        return [*self.client(), "system", "service", "--time=0", self.address]
