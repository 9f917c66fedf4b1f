"""Usage: python3 -m external.external_test PROGRAM [TEST...]

Tries `--catalog` with the built program on a real Consul.
"""

import json
import re
import signal
import socket
import subprocess

from agents import Agent, free_port, wait_for
from one_server import Scene, main
from pages import blocks_in

PAGE = "docs/external-services.md"


def external(name, node="rds", address="192.0.2.1", node_meta=None, **more):
    return {"name": name, "port": 5432, "node": {"name": node, "address": address, "meta": node_meta or {}}, **more}


class ExternalTest(Scene):
    def tearDown(self):
        self.doCleanups()
        for node in self.nodes():
            self.consul.call("/v1/catalog/deregister", {"Node": node}, "PUT")

    def nodes(self):
        return {node["Node"]: node for node in self.consul.call("/v1/catalog/nodes") if node["Node"] != "server"}

    def services(self, node="rds"):
        return (self.consul.call(f"/v1/catalog/node/{node}") or {"Services": {}})["Services"]

    def checks(self, node="rds"):
        return {check["CheckID"]: check for check in self.consul.call(f"/v1/health/node/{node}")}

    def await_statuses(self, **statuses):
        wanted = {f"service:{name}": status for name, status in statuses.items()}
        wait_for(str(wanted), lambda: {id: check["Status"] for id, check in self.checks().items()} == wanted)

    def register(self, node="rds", **more):
        self.consul.call("/v1/catalog/register", {"Node": node, "Address": "198.51.100.9", **more}, "PUT")

    def apply(self, *services, flags=(), **options):
        return self.sync("apply", "--catalog", self.declare(*services), *flags, **options)

    def probed(self, name, **more):
        return external(name, check={"http": self.app.url(f"/{name}"), "interval": "1s", **more})

    def test_apply_makes_the_catalog_equal_the_files_and_then_writes_nothing(self):
        services = [external("db", tags=["a"]), external("db", node="other"), external("odd", id="a//b")]
        self.apply(*services)
        self.assertEqual((set(self.services()), set(self.services("other"))), ({"db", "a//b"}, {"db"}))
        self.assertEqual(self.nodes()["rds"]["Meta"]["sync-owner"], self.owner)
        self.assertIn("No changes", self.apply(*services).stdout)

        self.register(ID="11111111-2222-3333-4444-555555555555", NodeMeta=self.nodes()["rds"]["Meta"])
        plan = self.sync("plan", "--catalog", self.declare(external("db", id="DB", tags=["b"])))
        self.assertIn('- remove "odd" (rds/a//b)', plan.stdout)
        self.apply(external("db", id="DB", tags=["b"]))
        self.assertEqual({id: service["Tags"] for id, service in self.services().items()}, {"DB": ["b"]})
        node = self.nodes()["rds"]
        self.assertEqual((node["Address"], node["ID"][:8]), ("192.0.2.1", "11111111"))
        self.assertEqual((self.services("other"), "other" in self.nodes()), ({}, True))

    def test_the_wrong_target_is_refused_by_name(self):
        file = self.declare(external("db"))
        self.assertIn("--catalog", self.sync("apply", file, status=3).stderr)
        self.assertIn("no leases", self.sync("exec", "--catalog", file, "--", "true", status=3).stderr)
        self.assertIn("no leases", self.sync("run", "--catalog", "--docker", status=3).stderr)
        self.assertIn("no leases", self.sync("run", "--catalog", "--lease", "5s", file, status=3).stderr)
        self.assertIn("no node block", self.apply({"name": "db"}, status=3).stderr)
        self.assertIn("has a Consul agent", self.apply(external("db", node="SERVER"), status=1).stderr)
        self.assertEqual((self.nodes(), set(self.services("server"))), ({}, {"consul"}))

    def test_what_is_someone_elses_is_kept_unless_it_is_adopted(self):
        self.register(NodeMeta={"team": "dba"}, Service={"Service": "db", "Port": 1},
                      Check={"CheckID": "theirs", "Name": "theirs", "ServiceID": "db", "Status": "warning"})
        self.register(Service={"Service": "cache"}, SkipNodeUpdate=True)
        node, check = self.nodes()["rds"], self.checks()["theirs"]
        done = self.apply(external("db"), external("web"), status=1)
        self.assertIn("--adopt", done.stderr)
        self.assertIn("keeps its address", done.stderr)
        self.assertEqual(self.services()["web"]["Address"], "192.0.2.1")
        self.assertEqual({id: service["Port"] for id, service in self.services().items()}, {"db": 1, "cache": 0, "web": 5432})

        self.apply(external("db"), flags=["--adopt"])
        self.assertEqual({id: service["Port"] for id, service in self.services().items()}, {"db": 5432, "cache": 0})
        self.assertEqual(self.checks()["theirs"], check)
        self.consul.call("/v1/catalog/deregister", {"Node": "rds", "ServiceID": "cache"}, "PUT")
        self.sync("purge", "--catalog", "--yes")
        self.assertEqual((self.services(), self.nodes()["rds"]), ({}, node))

    def test_a_check_whose_id_differs_from_someone_elses_only_in_case_is_a_conflict(self):
        self.register(Service={"Service": "theirs"}, Check={"CheckID": "PING", "Name": "theirs", "ServiceID": "theirs"})
        ours = external("db", check={"id": "ping", "tcp": "192.0.2.1:5432", "interval": "10s"})
        self.assertIn("someone else's check", self.apply(ours, status=1).stderr)
        self.assertEqual(self.checks()["PING"]["ServiceID"], "theirs")

    def test_only_purge_deletes_a_node_and_only_one_that_it_knows_to_be_empty(self):
        self.apply(external("db"), external("db", node="shared"))
        self.register("shared", Service={"Service": "hidden"}, SkipNodeUpdate=True)
        self.assertIn('"rds" would be empty', self.sync("purge", "--catalog").stderr)
        narrow = self.make_token('node_prefix "" { policy = "write" } service "db" { policy = "write" }')
        self.assertIn("ACLs may hide", self.sync("purge", "--catalog", "--yes", token=narrow, status=1).stderr)
        self.assertEqual((set(self.nodes()), self.services()), ({"rds", "shared"}, {}))
        self.assertIn('deleted the empty node "rds"', self.sync("purge", "--catalog", "--yes").stdout)
        self.assertEqual((set(self.nodes()), set(self.services("shared"))), ({"shared"}, {"hidden"}))

    def test_purge_keeps_a_node_that_has_someone_elses_check(self):
        self.apply(external("db"))
        self.register(Check={"CheckID": "ping", "Name": "ping"}, SkipNodeUpdate=True)
        self.assertNotIn("would be empty", self.sync("purge", "--catalog").stderr)
        self.sync("purge", "--catalog", "--yes")
        self.assertEqual((self.services(), set(self.checks())), ({}, {"ping"}))

    def test_a_node_s_new_address_costs_the_health_of_all_that_move_with_it(self):
        def declared(address, count):
            check = {"tcp": "db.example.org:5432", "interval": "10s", "status": "passing"}
            return [external(f"db{number:02}", address=address, check=check) for number in range(count)] + [
                external("own", address=address, check=check) | {"address": "192.0.2.9"}]

        self.apply(*declared("192.0.2.1", 70))
        self.apply(*declared("192.0.2.2", 2), flags=["--no-prune"])
        self.assertEqual([id for id, check in self.checks().items() if check["Status"] == "passing"], ["service:own"])
        self.assertEqual(self.nodes()["rds"]["Address"], "192.0.2.2")

    def test_a_rename_keeps_every_check_and_a_refused_one_keeps_the_service(self):
        self.apply(self.probed("db", status="passing") | {"id": "db"})
        self.register(Check={"CheckID": "theirs", "Name": "theirs", "ServiceID": "db"}, SkipNodeUpdate=True)
        renamed = self.probed("db") | {"id": "db", "name": "orders"}
        self.apply(renamed, token=self.make_token('node "rds" { policy = "write" } service "db" { policy = "write" }'), status=1)
        self.assertEqual(self.services()["db"]["Service"], "db")
        self.apply(renamed)
        self.assertEqual({id: (check["ServiceID"], check["ServiceName"], check["Status"]) for id, check in self.checks().items()},
                         {"service:db": ("db", "orders", "passing"), "theirs": ("db", "orders", "critical")})

    def test_a_body_is_taken_as_consul_takes_it(self):
        def apply(status=0, **body):
            file = self.lab.write("body.json", json.dumps({"Service": {"Service": "db"}} | body))
            return self.sync("apply", "--catalog", file, status=status)

        self.assertIn('the agent is in "dc1"', apply(1, Node="rds", Address="192.0.2.1", Datacenter="staging").stderr)
        self.assertIn("no address", apply(1, Node="rds", SkipNodeUpdate=True).stderr)
        self.assertIn("default partition", apply(3, Node="rds", Address="192.0.2.1", Partition="finance").stderr)
        listed = self.lab.write("list.json", '[{"Node": "rds"}]')
        self.assertIn("list of catalog registrations", self.sync("apply", "--catalog", listed, status=3).stderr)
        self.assertEqual(self.nodes(), {})

        self.register(NodeMeta={"team": "dba"})
        node = self.nodes()["rds"]
        apply(Node="rds", SkipNodeUpdate=True, Datacenter="DC1")
        self.assertEqual((self.nodes()["rds"], self.services()["db"]["Address"]), (node, ""))

        empty = {"Kind": "", "Proxy": {"MeshGateway": {}, "Expose": {}}, "Connect": {}, "PeerName": "", "Namespace": "default",
                 "Weights": {"Passing": 0, "Warning": 0}, "Locality": None, "TaggedAddresses": {}}
        body = {"Node": "EU/db\t1", "Address": "192.0.2.1", "Partition": "", "Check": {}, "Service": {"Service": "db", **empty}}
        apply(**body)
        self.assertEqual([each["Node"] for each in self.consul.call("/v1/catalog/service/db")], ["EU/db\t1"])
        self.assertIn("No changes", apply(**body).stdout)

    def test_what_is_exported_is_adopted_with_no_change_but_marks(self):
        definition = {"HTTP": "https://db.example.org/up?key=1", "Method": "HEAD", "Header": {"X-Key": ["a"]},
                      "TLSSkipVerify": True, "Interval": "15s", "Timeout": "3s"}
        self.register(NodeMeta={"external-node": "true"}, TaggedAddresses={"wan": "203.0.113.1"}, Service={
            "ID": "db1", "Service": "db", "Port": 5432, "Tags": ["${a}", "ü"], "Meta": {"external-source": "terraform", "a": "b"},
            "Weights": {"Passing": 3, "Warning": 1}}, Checks=[
            {"CheckID": "up", "Name": "Up", "Notes": "n", "ServiceID": "db1", "Status": "passing", "Definition": definition},
            {"Name": "port", "ServiceID": "db1", "Definition": {"TCP": "db.example.org:5432"}},
            {"Name": "by hand", "ServiceID": "db1", "Status": "warning"}, {"Name": "ping", "Status": "passing"}])
        self.register("shared", Service={"Service": "cache"})
        self.register("shared", Service={"Service": "mesh", "Connect": {"Native": True}})
        statuses, shared = {id: check["Status"] for id, check in self.checks().items()}, self.nodes()["shared"]

        command = [self.program, "export", "--catalog", "--http-addr", self.consul.url, "--token-file", "token"]
        exported = subprocess.run(command, cwd=self.lab.dir, text=True, capture_output=True, check=True)
        for left_out in ('"shared/mesh" is left out', 'check "by hand"', 'check "ping"'):
            self.assertIn(left_out, exported.stderr)
        file = self.lab.write("exported.json", exported.stdout)
        actions = json.loads(self.sync("plan", "--catalog", "--adopt", "--json", file).stdout)["actions"]
        self.assertEqual([(action["id"], action["action"]) for action in actions], [("db1", "update"), ("cache", "update")])
        self.assertEqual([change for action in actions for change in action["changes"]
                          if not re.search("sync-|external-source|^owner$|^source$", change["field"])], [])

        self.sync("apply", "--catalog", "--adopt", file)
        self.assertEqual({id: check["Status"] for id, check in self.checks().items()}, statuses)
        self.assertLessEqual(definition.items(), self.checks()["up"]["Definition"].items())
        self.assertEqual((self.nodes()["rds"]["Meta"]["sync-owner"], self.nodes()["shared"]), (self.owner, shared))
        self.assertIn("No changes", self.sync("plan", "--catalog", file).stdout)

    def test_a_refused_service_holds_up_no_other(self):
        token = self.make_token('node "rds" { policy = "write" } service_prefix "ok-" { policy = "write" }')
        allowed = [self.probed(f"ok-{number}") for number in range(100)]
        denied = [self.probed(f"no-{number}") for number in range(40)]
        too_large = external("ok-large", tags=["x" * 600_000])
        done = self.apply(*allowed, *denied, external("ok-elsewhere", node="other"), too_large, token=token, status=1)
        self.assertEqual(set(self.services()), {service["name"] for service in allowed})
        for expected in ('service "no-7" { policy = "write" }', 'node "other" { policy = "write" }', "does not fit"):
            self.assertIn(expected, done.stderr)

    def test_a_large_apply_on_interleaved_nodes_fails_only_what_is_refused(self):
        token = self.make_token('node_prefix "" { policy = "write" } service_prefix "ok" { policy = "write" }')
        names = [f"{'ok' if index % 50 else 'no'}-{index}" for index in range(300)]
        services = [external(name, node=f"Node-{index % 7}") for index, name in enumerate(names)]
        self.assertEqual(self.apply(*services, token=token, status=1).stderr.count("permission denied"), 6)
        self.assertEqual({id for node in self.nodes() for id in self.services(node)},
                         {name for name in names if name.startswith("ok")})
        self.sync("purge", "--catalog", "--yes")
        self.assertEqual(self.nodes(), {})

    def test_two_declarations_of_one_node_must_agree(self):
        done = self.apply(external("a"), external("b", address="192.0.2.2"), status=1)
        self.assertIn("with another node.address", done.stderr)
        self.assertEqual((set(self.services()), self.nodes()["rds"]["Address"]), ({"a"}, "192.0.2.1"))

    def test_apply_invents_no_health_and_says_that_no_one_probes(self):
        self.app.statuses["/db"] = 200
        self.assertIn("no one is probing", self.apply(self.probed("db")).stderr)
        self.await_statuses(db="critical")
        status = self.sync("status", "--catalog", "--json")
        self.assertEqual(json.loads(status.stdout)["writers"],
                         [{"owner": self.owner, "alive": False, "process": None, "standby": None}])
        self.assertIn("no writer is alive", status.stderr)

        daemon = self.start("run", "--catalog", self.declare(self.probed("db")))
        self.await_statuses(db="passing")
        self.assertIn(f"is process {daemon.pid} on", self.sync("status", "--catalog").stdout)
        self.assertEqual(self.sync("apply", "--catalog", "services.json", "--force", "--wait", "50s").stderr, "")
        self.stop(daemon)
        status = self.sync("status", "--catalog", "--json", "--wait", "10ms", status=1)
        self.assertEqual(json.loads(status.stdout)["services"][0]["state"], "unconfirmed")
        self.apply(self.probed("db") | {"tags": ["edited"]})
        self.assertEqual(self.checks()["service:db"]["Status"], "passing")
        self.assertIn(": 200", self.checks()["service:db"]["Output"])

    def test_run_probes_as_an_agent_would_and_writes_only_changes(self):
        self.app.statuses = {"/up": 200, "/busy": 429, "/redirects": 302, "/moved": 200, "/hangs": None}
        self.start("run", "--catalog", "--enable-script-checks", self.declare(
            *map(self.probed, ["busy", "redirects", "down"]), self.probed("up", failures_before_critical=3),
            self.probed("hangs", timeout="1s", status="passing"),
            external("tcp", check={"tcp": f"127.0.0.1:{self.app.server_port}", "interval": "1s"}),
            external("closed", check={"tcp": f"127.0.0.1:{free_port()}", "interval": "1s", "status": "passing"}),
            external("script", check={"args": ["true"], "interval": "1s"})))
        statuses = {"up": "passing", "busy": "warning", "redirects": "passing", "down": "critical", "hangs": "critical",
                    "tcp": "passing", "closed": "critical", "script": "passing"}
        self.await_statuses(**statuses)
        self.app.await_probes("/up", 1)
        before = self.checks()
        self.app.await_probes("/up", 2)
        self.assertEqual(self.checks(), before)

        probes = self.app.requests.count("/up")
        self.app.statuses["/up"] = 500
        self.await_statuses(**statuses | {"up": "critical"})
        self.assertGreaterEqual(self.app.requests.count("/up") - probes, 3)

    def test_a_closed_port_is_not_blamed_on_the_name(self):
        self.start("run", "--catalog", self.declare(external("db", check={"tcp": f"localhost:{free_port()}", "interval": "1s"})))
        self.assertIn("refused", wait_for("a result", lambda: self.checks().get("service:db", {}).get("Output")))

    def test_a_node_for_consul_esm_is_probed_only_while_none_is_alive(self):
        def set_esm(status):
            self.register("esm-host", Service={"Service": "consul-esm"},
                          Check={"CheckID": "alive", "Name": "alive", "ServiceID": "consul-esm", "Status": status})

        def prober():
            services = json.loads(self.sync("status", "--catalog", "--json").stdout)["services"]
            return next(service["probed_by"] for service in services if service["node"] == "esm")

        set_esm("passing")
        check = {"http": self.app.url("/esm"), "interval": "1s", "header": {"Authorization": ["secret"]}}
        self.app.statuses = {"/esm": 200, "/db": 200}
        self.start("run", "--catalog", "--resync-interval", "1s", self.declare(
            external("db", node="esm", node_meta={"external-node": "true"}, check=check),
            self.probed("db", header=check["header"])))
        self.await_statuses(db="passing")
        self.app.await_probes("/db", 1)
        self.assertNotIn("/esm", self.app.requests)
        self.assertEqual(prober(), "consul-esm")
        self.assertEqual(self.checks("esm")["service:db"]["Definition"]["Header"], check["header"])
        self.assertNotIn("secret", json.dumps(self.checks()))

        set_esm("critical")
        wait_for("our result", lambda: self.checks("esm")["service:db"]["Status"] == "passing")
        self.assertEqual(prober(), "writer")

    def test_maintenance_mode_outlasts_edits_and_probes(self):
        self.app.statuses["/db"] = 200
        file = self.declare(self.probed("db"))
        self.start("run", "--catalog", file)
        self.await_statuses(db="passing")
        self.sync("maint", "enable", "db", "--catalog", "--reason", "upgrade", "--wait", "5s")
        self.declare(self.probed("db") | {"tags": ["edited"]})
        wait_for("the edit", lambda: self.services()["db"]["Tags"] == ["edited"])
        self.assertEqual(self.consul.call("/v1/health/service/db?passing"), [])
        self.assertIn('in maintenance mode: "upgrade"', self.sync("status", "--catalog", "db").stdout)
        self.sync("maint", "disable", "db", "--catalog")
        self.await_statuses(db="passing")

    def test_a_standby_takes_over_with_no_status_reset(self):
        self.app.statuses["/db"] = 200
        file = self.declare(self.probed("db"))
        token = self.make_token(next(block for block in blocks_in(PAGE, "hcl") if "session_prefix" in block))
        first = self.start("run", "--catalog", file, token=token)
        self.await_statuses(db="passing")
        second = self.start("run", "--catalog", file, token=token)
        wait_for("the standby", lambda: f"writer is process {first.pid}" in second.log())
        self.assertIn("consul_sync_catalog_writer 0\n", second.page("/metrics"))
        self.assertIn("consul_sync_catalog_writer_alive 1\n", second.page("/metrics"))

        before = self.checks()
        self.stop(first)
        wait_for("the takeover", lambda: json.loads(second.page("/status"))["is_writer"])
        self.app.await_probes("/db", 2)
        self.assertEqual(self.checks(), before)
        self.app.statuses["/db"] = 500
        self.await_statuses(db="critical")

    def start_pair(self, writers_input, standbys_input):
        writer = self.start("run", "--catalog", "--enable-script-checks", writers_input)
        wait_for("the writer", lambda: "now the catalog's writer" in writer.log())
        standby = self.start("run", "--catalog", "--enable-script-checks", standbys_input)
        wait_for("the standby", lambda: f"process {standby.pid}" in writer.log())
        return writer, standby

    def test_a_check_turns_critical_only_when_both_processes_fail_it(self):
        script = ["sh", "-c", f'echo probed; test ! -e "{self.lab.dir}/blind-$PPID" || exit 2']
        file = self.declare(external("db", check={"args": script, "interval": "1s"}))
        writer, standby = self.start_pair(file, file)
        self.await_statuses(db="passing")
        before = self.checks()
        for side, process in {"standby": standby, "writer": writer}.items():
            self.lab.write(f"blind-{process.pid}", "")
            for each in (writer, standby):
                wait_for("the dispute", lambda: f"only the {side} fails it" in each.log())
                self.assertIn(f'consul_sync_catalog_disputed_checks{{failed_by="{side}"}} 1\n', each.page("/metrics"))
            self.assertIn(f"only the {side} fails it", self.sync("status", "--catalog").stdout)
            if process is standby:
                (self.lab.dir / f"blind-{process.pid}").unlink()
                wait_for("agreement", lambda: not json.loads(writer.page("/status"))["disputed_checks"])
        self.assertEqual(self.checks(), before)
        self.lab.write(f"blind-{standby.pid}", "")
        self.await_statuses(db="critical")

    def test_a_standby_with_other_files_undoes_nothing_until_it_is_told_to(self):
        newer = self.declare(external("db", tags=["new"]), external("web"), name="newer/services.json")
        writer, standby = self.start_pair(newer, self.declare(external("db", tags=["old"]), external("more"), name="older/db.json"))
        wait_for("the warning", lambda: "inputs differ from the writer's" in standby.log())
        self.assertEqual(json.loads(standby.page("/status"))["disputed_services"], ["rds/db", "rds/web"])
        self.stop(writer)
        wait_for("both holds", lambda: standby.log().count("stays as the last writer left it") >= 2 and "more" in self.services())
        self.assertEqual((set(self.services()), self.services()["db"]["Tags"]), ({"db", "web", "more"}, ["new"]))
        standby.send_signal(signal.SIGHUP)
        wait_for("its own files", lambda: "web" not in self.services() and self.services()["db"]["Tags"] == ["old"])

    def test_two_processes_that_are_replaced_in_turn_apply_their_new_files(self):
        newer = self.declare(external("db", tags=["new"]), name="newer/services.json")
        old, new = self.start_pair(self.declare(external("db", tags=["old"])), newer)
        wait_for("the warning", lambda: "inputs differ" in new.log())
        self.stop(old)
        wait_for("the hold", lambda: "stays as the last writer left it" in new.log())
        self.start("run", "--catalog", newer)
        wait_for("the new files", lambda: self.services()["db"]["Tags"] == ["new"])

    def test_a_writer_with_a_bad_file_yields_to_a_standby_with_none(self):
        self.app.statuses["/db"] = 200
        self.lab.write("bad/db.json", "{ typo")
        self.declare(external("other"), name="bad/other.json")
        broken = self.start("run", "--catalog", "bad")
        wait_for("the first writer", lambda: "other" in self.services())
        whole = self.start("run", "--catalog", self.declare(self.probed("db"), external("other")))
        self.await_statuses(db="passing")
        wait_for("the standby", lambda: f"writer is process {whole.pid}" in broken.log())

    def test_systemd_is_told_of_the_start_of_a_process_that_may_not_write(self):
        self.start("run", "--catalog", self.declare(external("db")))
        wait_for("the writer", self.services)
        denied = self.make_token('node_prefix "" { policy = "write" } service_prefix "" { policy = "write" }')
        catalog = ("--catalog", self.declare(external("new"), name="new.json"))
        without_engine = [f"DOCKER_HOST=unix://{self.lab.dir}/absent", self.program, "run", "--docker", "--http-addr", self.consul.url]
        for command in (self.command("run", *catalog), self.command("run", *catalog, token=denied), without_engine):
            with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
                systemd.bind(address := str(self.lab.dir / f"notify-{free_port()}"))
                systemd.settimeout(60)
                process = self.lab.start("notifier", "env", f"NOTIFY_SOCKET={address}", *command)
                self.addCleanup(process.kill)
                self.assertEqual(systemd.recv(100), b"READY=1")

    def test_the_session_has_the_shortest_ttl_that_the_servers_allow(self):
        strict = Agent(self.lab, "strict", flags=["-dev"], config={"session_ttl_min": "1m30s", "log_level": "warn"})
        strict.start()
        self.addCleanup(strict.kill)
        process = self.lab.start("sync", self.program, "run", "--catalog", "--owner", "o", "--http-addr", strict.url,
                                 self.declare(external("db")))
        self.addCleanup(process.kill)
        wait_for("the service", lambda: strict.call("/v1/catalog/service/db"))
        self.assertEqual([session["TTL"] for session in strict.call("/v1/session/list")], ["1m30s"])

    def test_a_token_that_cannot_take_the_lock_is_told_the_rules(self):
        token = self.make_token('node_prefix "" { policy = "write" } service_prefix "" { policy = "write" }')
        daemon = self.start("run", "--catalog", self.declare(external("db")), token=token)
        wait_for("the error", lambda: 'key_prefix "consul-sync/"' in daemon.log())
        self.assertIn("consul_sync_catalog_writer_alive 0\n", daemon.page("/metrics"))
        self.assertEqual(self.nodes(), {})

    def test_the_commands_and_files_on_the_page_work(self):
        # The checks probe our own server, and not the examples' hosts.
        self.app.statuses["/ping"] = 200
        self.lab.write("external.d/orders-db.hcl", blocks_in(PAGE, "hcl")[0].replace(
            "orders.db.example.org:5432", f"127.0.0.1:{self.app.server_port}").replace("10s", "1s"))
        self.lab.write("external.d/search.json", blocks_in(PAGE, "json")[0].replace(
            "https://search.example.org/ping", self.app.url("/ping")))
        shell = ["env", "-i", f"PATH={self.program.parent}:/usr/bin:/bin", f"CONSUL_HTTP_ADDR={self.consul.url}",
                 f"CONSUL_HTTP_TOKEN={self.token}", "bash", "-ec"]
        script = "".join(blocks_in(PAGE, "sh")).replace("9180", str(free_port()))
        before, daemon_line, after = re.split(r"(?m)^(consul-sync run .*)$", script)

        def run_to_end(lines):
            done = subprocess.run([*shell, lines], cwd=self.lab.dir, text=True, capture_output=True, check=False)
            self.assertEqual(done.returncode, 0, done.stderr)
            return done.stdout

        self.assertIn("2 added", run_to_end(before))
        daemon = self.lab.start("page", *shell, f"exec {daemon_line}")
        wait_for("a passing check", lambda: self.consul.call("/v1/health/service/orders-db?passing"))
        daemon.terminate()
        self.assertEqual(daemon.wait(60), 0)
        run_to_end(after)
        self.assertEqual(self.nodes(), {})


if __name__ == "__main__":
    main()
