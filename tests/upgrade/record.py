"""Usage: python3 -m upgrade.record PROGRAM

Records what PROGRAM, a release of consul-sync, stores in a real Consul for each case, in recorded/VERSION/stored.json.
Never record with a later build of the same version.
"""

import contextlib
import json
import shlex
import subprocess
import sys
from pathlib import Path

from .cases import CASES
from .stage import HERE, Stage


def _without_indexes(entry):
    return {key: value for key, value in entry.items() if key not in ("CreateIndex", "ModifyIndex")}


def _requests_that_store(node):
    """A release's own transactions cannot be sent again, because they name its session and Consul's indexes."""
    for service in node["Services"]:
        checks = [check for check in node["Checks"] or [] if check["ServiceID"] == service["ID"]]
        yield {"target": "/v1/catalog/register", "body": {
            "Node": node["Node"], "Address": node["Address"], "NodeMeta": node["Meta"],
            "Service": _without_indexes(service), "Checks": list(map(_without_indexes, checks))}}


def _record(stage, program, case):
    arguments = shlex.split(case.line)
    catalog = ["--catalog"] if "--catalog" in arguments else []
    stage.clear()
    with stage.proxy() as proxy:
        if arguments[0] == "apply":
            stage.run(program, proxy, *arguments).check_returncode()
        else:
            with stage.running(program, proxy, *arguments):
                pass
        stage.run(program, proxy, "maint", "enable", case.in_maintenance, "--reason", "upgrade",
                  *catalog).check_returncode()
    if catalog:
        writes = [write for node in stage.external_nodes() for write in _requests_that_store(node)]
    else:
        writes = [{"target": each.target, "body": json.loads(each.body or "null")}
                  for each in proxy.requests if each.is_write()]
    return {"arguments": arguments, "writes": writes}


def main(program):
    version = subprocess.check_output([program, "--version"], text=True).split()[-1]
    with contextlib.ExitStack() as cleanup:
        stage = Stage(cleanup)
        stored = {name: _record(stage, program, case) for name, case in CASES.items()}
    path = HERE / "recorded" / version / "stored.json"
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(stored, indent=1, ensure_ascii=False) + "\n")


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()) if len(sys.argv) == 2 else __doc__)
