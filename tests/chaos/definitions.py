"""The text of service-definition files."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Service:
    id: str  # This is its name too.
    port: int
    tag: str = "v0"
    check: dict[str, Any] = field(default_factory=dict)

    def as_hcl(self) -> str:
        check = "".join(f"    {key} = {json.dumps(value)}\n" for key, value in self.check.items())
        return (f'services {{\n  name = "{self.id}"\n  port = {self.port}\n  tags = ["{self.tag}"]\n'
                + (check and f"  check {{\n{check}  }}\n") + "}\n")


def as_hcl(services: Iterable[Service]) -> str:
    """Each service is a block of its own, so the first part of a file can be a valid file with fewer services."""
    return "".join(service.as_hcl() for service in services)
