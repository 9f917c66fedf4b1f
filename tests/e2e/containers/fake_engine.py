"""A container engine that answers in the shape of a chosen API version, and that a test can make misbehave."""

import http.server
import json
import queue
import socketserver
import threading
import uuid


class FakeEngine(socketserver.ThreadingUnixStreamServer):
    """It accepts the API versions from 1.44 to 1.`minor`, as Docker 29.0 does."""

    daemon_threads = True

    def __init__(self, lab, minor, host_name="host-a"):
        self.id = uuid.uuid4().hex
        path = lab.dir / f"{self.id[:8]}.sock"
        super().__init__(str(path), _Handler)
        self.address, self.minor, self.host_name = f"unix://{path}", minor, host_name
        self.containers = {}
        self.time = None  # The seconds since 1970 on its clock, if that differs from ours.
        self.requests = []  # These are the paths, without the version and the query.
        self.overrides = {}  # A path maps to the status and body to send, or to None for no answer at all.
        self.subscribers = []
        self.closed = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.02,)).start()

    def remove_all(self):
        self.closed.set()
        self.end_streams()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A client that is stopped in the middle of a request is no error."""

    def end_streams(self):
        while self.subscribers:
            self.subscribers.pop().put(None)

    def run(self, name, labels=None, environment=(), health=None, with_event=True):
        addresses = {"IPAddress": f"172.17.0.{len(self.containers) + 2}", "GlobalIPv6Address": ""}
        container = self.containers[name] = {
            "Id": f"{name}-id", "Name": f"/{name}", "HostConfig": {"NetworkMode": "bridge"},
            "State": {"Status": "running", "Running": True, "Paused": False, "ExitCode": 0, "StartedAt": "2026"},
            "Config": {"Image": f"{name}:1", "Labels": labels or {}, "Env": list(environment),
                       "ExposedPorts": {"80/tcp": {}}},
            "NetworkSettings": {"Ports": {"80/tcp": [{"HostIp": "0.0.0.0", "HostPort": "8080"}]},
                                "Networks": {"bridge": addresses}, **(addresses if self.minor < 52 else {})}}
        if health:
            container["State"]["Health"] = {"Status": health, "Log": [{"Output": "said the probe\n"}]}
        if with_event:
            self.emit(name, "start")

    def end(self, name, exit_code=0, with_event=True):
        self.containers[name]["State"].update(Status="exited", Running=False, ExitCode=exit_code)
        self.containers[name]["NetworkSettings"]["Ports"] = {}
        if with_event:
            self.emit(name, "die", exitCode=str(exit_code))

    def emit(self, name, action, **attributes):
        attributes |= self.containers[name]["Config"]["Labels"]
        event = {"Type": "container", "Action": action, "Actor": {"ID": f"{name}-id", "Attributes": attributes}}
        if self.minor < 52:
            event |= {"status": action, "id": f"{name}-id"}
        for subscriber in self.subscribers:
            subscriber.put(json.dumps(event).encode() + b"\n")

    def answer(self, path, query):
        if path == "/info":
            return 200, {"ID": self.id, "Name": self.host_name, "DockerRootDir": "/var/lib/docker",
                         "ContainersRunning": sum(each["State"]["Running"] for each in self.containers.values())}
        if path == "/containers/json":
            return 200, [self._listed(each) for each in list(self.containers.values())
                         if each["State"]["Running"] != ("exited" in query)]
        found = self.containers.get(path.removeprefix("/containers/").removesuffix("-id/json"))
        return (200, found) if found else (404, {"message": "No such container"})

    def _listed(self, container):
        health = container["State"].get("Health", {"Status": "none"})["Status"]
        return {"Id": container["Id"], "Names": [container["Name"]], "State": container["State"]["Status"],
                "Labels": container["Config"]["Labels"],
                "Status": "Up 1 second" + ("" if health == "none" else f" ({health})"),
                "NetworkSettings": {"Networks": container["NetworkSettings"]["Networks"]},
                **({"Health": {"Status": health}} if self.minor >= 52 else {})}


class _Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        pass

    def date_time_string(self, timestamp=None):
        return super().date_time_string(self.server.time)

    def do_GET(self):
        engine = self.server
        if self.path == "/_ping":
            return self._reply(200, "OK")
        version, _, rest = self.path.removeprefix("/v1.").partition("/")
        if not (version.isdigit() and 44 <= int(version) <= engine.minor):
            return self._reply(400, {"message": "this API version is not supported"})
        path = "/" + rest.partition("?")[0]
        engine.requests.append(path)
        if path == "/events":
            return self._stream_events()
        if answer := engine.overrides.get(path, engine.answer(path, rest.partition("?")[2])):
            return self._reply(*answer)
        return engine.closed.wait()

    def _begin(self, status, header, value):
        self.send_response(status)
        self.send_header("Api-Version", f"1.{self.server.minor}")
        self.send_header(header, value)
        self.end_headers()

    def _reply(self, status, document):
        body = json.dumps(document).encode()
        self._begin(status, "Content-Length", len(body))
        self.wfile.write(body)

    def _stream_events(self):
        lines = queue.SimpleQueue()
        self.server.subscribers.append(lines)
        self._begin(200, "Transfer-Encoding", "chunked")
        while line := lines.get():
            for piece in (line[:20], line[20:]):  # A chunk need not be a whole event.
                self.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece))
        self.close_connection = True
