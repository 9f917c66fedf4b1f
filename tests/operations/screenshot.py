"""Usage: python3 -m operations.screenshot PROGRAM

Runs a short session on a private Consul agent, and prints what a terminal would show as an SVG picture.
"""

import contextlib
import os
import pty
import re
import subprocess
import sys
from html import escape
from pathlib import Path

from agents import Agent, Lab, wait_for

SERVICES = {
    "web": 'service {\n  name = "web"\n  port = 8080\n  tags = ["v1"]\n}\n',
    "cache": 'service {\n  name = "cache"\n  port = 6379\n}\n',
}
PREPARATION = "consul-sync apply services.d --owner edge && consul-sync status --wait 60s"
SESSION = [
    "sed -i 's/v1/v2/' services.d/web.hcl",
    "consul-sync plan services.d --owner edge",
    "consul-sync apply services.d --owner edge --wait 30s",
    "consul-sync maint enable cache --reason 'disk swap' --wait 30s",
    "consul-sync status",
]
# By the number in the terminal's escape sequence.
STYLES = {"1": 'font-weight="bold"', "31": 'fill="#ff7b72"', "32": 'fill="#7ee787"',
          "33": 'fill="#e3b341"', "36": 'fill="#79c0ff"'}
CHARACTER_WIDTH, LINE_HEIGHT, MARGIN = 8.5, 19, 16


def output_at_terminal(command, folder, environment):
    ours, theirs = pty.openpty()
    with subprocess.Popen(["sh", "-c", command], cwd=folder, env=environment, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        shown = b""
        with contextlib.suppress(OSError):  # Linux reports the end of a terminal's output as an error.
            while more := os.read(ours, 65536):
                shown += more
    os.close(ours)
    if process.returncode:
        raise RuntimeError(f"{command} failed: {shown.decode()}")
    return shown.decode().replace("\r\n", "\n")


def record_session(program):
    with Lab("consul") as lab:
        agent = Agent(lab, "host-1", {}, flags=["-dev"])
        agent.start()
        wait_for("the node", lambda: agent.call("/v1/health/node/host-1"))
        for name, text in SERVICES.items():
            lab.write(f"services.d/{name}.hcl", text)
        environment = {"PATH": f"{program.parent}:/usr/bin:/bin", "CONSUL_HTTP_ADDR": agent.url, "TERM": "xterm"}
        output_at_terminal(PREPARATION, lab.dir, environment)
        return "".join(f"\x1b[36m$ {command}\x1b[0m\n{output_at_terminal(command, lab.dir, environment)}"
                       for command in SESSION)


def as_svg(session):
    lines = session.splitlines()
    columns = max(len(re.sub(r"\x1b\[\d+m", "", line)) for line in lines)
    width, height = round(columns * CHARACTER_WIDTH) + 2 * MARGIN, len(lines) * LINE_HEIGHT + 2 * MARGIN
    rows = []
    for number, line in enumerate(lines, 1):
        text = re.sub(r"\x1b\[(\d+)m(.*?)\x1b\[0m", lambda span: f"<tspan {STYLES[span[1]]}>{span[2]}</tspan>", escape(line))
        rows.append(f'<text x="{MARGIN}" y="{MARGIN + number * LINE_HEIGHT - 5}" xml:space="preserve">{text}</text>\n')
    return (f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="monospace" '
            f'font-size="14" fill="#e6edf3">\n<rect width="100%" height="100%" rx="6" fill="#0d1117"/>\n{"".join(rows)}</svg>\n')


if __name__ == "__main__":
    print(as_svg(record_session(Path(sys.argv[1]).absolute())), end="")
