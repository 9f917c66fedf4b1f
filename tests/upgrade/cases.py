"""The command lines that are recorded from a release, and the commands with which today's program takes over."""

from dataclasses import dataclass

# The inputs' checks probe these ports. They are part of each service's digest, so they cannot be chosen freely.
SERVICE_PORT, SIDECAR_PORT = 9871, 9872
JOB = f"shop.nomad --port http={SERVICE_PORT} --port connect-proxy-front={SIDECAR_PORT}"


@dataclass(frozen=True)
class Case:
    line: str
    in_maintenance: str  # The release then puts this service in maintenance mode.
    taken_over_by: str  # Each of these commands of today's program is given the recorded flags and inputs.


# A case with a Connect sidecar waits up to 10 s for the first result of its check, so it has only one command.
CASES = {
    "definitions": Case("apply plain.hcl --owner edge", "worker", "apply run"),
    # Hashed IDs depend on the file's absolute path, and this one is the same in every directory.
    "definitions with hashed IDs": Case("run /proc/self/cwd/plain.hcl --owner edge --hash-ids", "worker", "run apply"),
    "definitions with a lease": Case("run plain.hcl --owner pod-1 --sidecar", "worker", "run"),
    "sidecars": Case("apply sidecars.hcl --owner mesh", "billing", "apply"),
    "sidecars with a lease": Case("run sidecars.hcl --owner mesh --lease 1m", "billing", "run"),
    "tag override": Case("apply override.json --owner db", "db", "apply run"),
    "tag override with a lease": Case("run override.json --owner db --lease 1m", "db", "run"),
    "script run by the agent": Case("apply script.hcl --owner ops", "backup", "apply run"),
    "script run by the agent, with a lease": Case("run script.hcl --owner ops --lease 1m", "backup", "run"),
    "script run by the daemon": Case("run script.hcl --owner ops --enable-script-checks", "backup", "run"),
    "job": Case(f"apply {JOB}", "shop-admin", "apply"),
    "job as a canary": Case(f"run {JOB} --canary --group front --alloc-index 2 --address 127.0.0.1", "shop-admin", "run"),
    # `apply` accepts the script because its check has a fresh result. `run` would need --enable-script-checks.
    "job with a script": Case("apply script.nomad", "reports", "apply"),
    "exec of a job": Case(f"exec {JOB} -- sleep 600", "shop-admin", "exec"),
    "exec of a job with a script": Case("exec script.nomad --enable-script-checks -- sleep 600", "reports", "exec"),
    "exec of flags": Case(f"exec --name app --port {SERVICE_PORT} --tag a --meta k=v --check-http /health "
                          "--check-interval 1s --check-ttl 1h -- sleep 600", "app", "exec"),

    # Release 0.1.0 has none of the following.
    "roles": Case("run roles.hcl --owner db --enable-script-checks", "redis", "run"),
    "exec with a role": Case(f"exec --name pg --port {SERVICE_PORT} --check-interval 1s "
                             f"--role primary=http://127.0.0.1:{SERVICE_PORT}/primary --role-interval 5s -- sleep 600",
                             "pg", "exec"),
    "containers": Case("run --docker", "checked", "run"),
    "containers with an address and a tag": Case("run --docker --address 127.0.0.1 --tag edge --owner host", "plain",
                                                 "run"),
    "containers at their own addresses": Case("run --docker --internal --explicit", "healthy", "run"),
    "registrator": Case("registrator -ip 127.0.0.1 -tags edge consul://AGENT", "checked", "registrator"),
    "external services": Case("apply --catalog external.hcl search.json --owner platform", "orders-archive",
                              "apply run"),
    "external services that a daemon wrote": Case("run --catalog external.hcl search.json --owner platform", "search",
                                                  "run apply"),
}
