"""Usage: registrar.py [BUG]

A small registrar that passes every scenario. Given the name of a scenario, it has the bug that this scenario looks for.
"""

import http.client
import json
import os
import sys
import time
from urllib.parse import quote

BUG = sys.argv[1] if len(sys.argv) > 1 else None
MARK = "declared-as"

# With each of these bugs, a registration that met such an answer is never sent again. Status 0 is no answer.
GIVES_UP_ON = {"lost-request": [0], "redirect": [301], "throttled": [429], "server-errors": [500]}.get(BUG, [])


def send(method, path, body=None):
    """Returns the status and the text of the reply."""
    connection = http.client.HTTPConnection(os.environ["CONSUL_HTTP_ADDR"], timeout=None if BUG == "hung-reply" else 3)
    try:
        connection.request(method, "/v1/agent/" + path, body and json.dumps(body))
        reply = connection.getresponse()
        status, text = reply.status, reply.read().decode()
    except OSError as problem:
        status, text = 0, str(problem)
    finally:
        connection.close()
    hidden = {"denied-registration": "service/register", "denied-removal": "service/deregister"}.get(BUG)
    if status != 200 and not (hidden and path.startswith(hidden)):
        print(f"{method} {path} failed: {status} {text}", file=sys.stderr)
    return status, text


def deregister(kind, held_id):
    return send("PUT", f"{kind}/deregister/{quote(held_id, safe='')}")[0]


class Registrar:
    def __init__(self):
        self.declared = None
        self.services = {}  # These two are the agent's.
        self.checks = {}
        self.written = set()  # The IDs that this process has registered.
        self.abandoned = set()
        self.lost_replies = 0
        self.swept_for = None

    def body_of(self, service):
        service_id, tags = service["id"], service["tags"]
        if BUG == "slashes-in-tags":
            service_id += "-" + "-".join(tags)
        if BUG == "lost-reply":
            service_id += f"-{self.lost_replies}"
        if BUG == "odd-tags":
            tags = ",".join(tags).split(",")
        checks = [
            {"CheckID": f"{service_id}:{number}", "Name": check["name"], "HTTP": check["http"], "Interval": check["interval"]}
            for number, check in enumerate(service["checks"])
        ]
        return {
            "ID": service_id,
            "Name": service["name"],
            "Address": "" if BUG == "no-fault" else service["address"],
            "Port": service["port"],
            "Tags": tags,
            "Meta": {**service["meta"], MARK: service["id"]},
            "Checks": checks,
        }

    def is_in_step(self, body):
        held = self.services.get(body["ID"])
        if held is None:
            return BUG == "deleted-service" and body["ID"] in self.written and bool(self.services)
        compared = ["Address", "Tags", "Meta"] + ([] if BUG == "moved-service" else ["Port"])
        has_checks = all(check["CheckID"] in self.checks for check in body["Checks"])
        return BUG != "idle" and all(held[key] == body[key] for key in compared) and (
            has_checks or BUG in ("deleted-check", "half-applied")
        )

    def register(self, body):
        if BUG == "edit-keeps-health" and body["ID"] in self.services:
            deregister("service", body["ID"])
        if BUG == "traffic-before-check":
            send("PUT", "service/register", {**body, "Checks": []})
        flag = "?replace-existing-checks=true" if BUG == "edit-keeps-maintenance" else ""
        status, _ = send("PUT", "service/register" + flag, body)
        self.written.add(body["ID"])
        self.lost_replies += status == 0
        if status in GIVES_UP_ON:
            self.abandoned.add(body["ID"])
        return status == 200

    def remove_stale_checks(self, body):
        wanted = {check["CheckID"] for check in body["Checks"]}
        for check_id, check in self.checks.items():
            is_ours = check_id.startswith(body["ID"] + ":") or BUG == "edit-keeps-foreign-check"
            if check["ServiceID"] == body["ID"] and is_ours and check_id not in wanted and BUG != "dropped-check":
                deregister("check", check_id)

    def is_leftover(self, held):
        if held["Meta"].get(MARK) in {service["id"] for service in self.declared} or held["ID"] in self.abandoned:
            return False
        if BUG == "similar-id":
            return any(held["ID"].startswith(known) for known in self.written)
        if BUG == "dropped-while-down":
            return held["ID"] in self.written
        return BUG != "dropped-service" and (MARK in held["Meta"] or BUG == "foreign-service")

    def remove(self, service_id):
        if BUG == "traffic-during-removal":
            deregister("check", service_id + ":0")
        while deregister("service", service_id) != 200 and BUG == "already-removed":
            time.sleep(0.5)
        if BUG == "refused-removal":
            self.abandoned.add(service_id)

    def read_file(self):
        try:
            with open(os.environ["CONSUL_SYNC_DECLARED"], encoding="utf-8") as file:
                self.declared = json.load(file)["services"]
        except ValueError as problem:
            print(f"cannot read the file: {problem}", file=sys.stderr)
            if BUG == "half-written-file":
                self.declared = []

    def read_agent(self):
        replies = [send("GET", "checks"), send("GET", "services")]
        if any(status != 200 for status, _ in replies):
            return sys.exit(1) if BUG == "late-agent" else False
        self.checks, self.services = (json.loads(text) for _, text in replies)
        return not (BUG == "wiped-agent" and self.written and not self.services)

    def sync(self):
        self.read_file()
        if not self.read_agent():
            return
        if BUG == "restart-keeps-health" and not self.written:
            for service_id in self.services:
                deregister("service", service_id)
        for body in map(self.body_of, self.declared):
            held = self.services.get(body["ID"])
            if held and MARK not in held["Meta"] and BUG != "taken-id":
                print(f"cannot register {body['ID']}: it is someone else's", file=sys.stderr)
                continue
            is_due = body["ID"] not in self.abandoned and not self.is_in_step(body)
            if is_due and not self.register(body) and BUG == "refused-service":
                return
            self.remove_stale_checks(body)
        if BUG != "late-write" or self.swept_for != self.declared:
            for held in filter(self.is_leftover, self.services.values()):
                self.remove(held["ID"])
        self.swept_for = self.declared


if __name__ == "__main__":
    registrar = Registrar()
    while True:
        registrar.sync()
        time.sleep(0.5)
