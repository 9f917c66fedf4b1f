"""The time bounds of docs/operating.md, and the settings that they depend on. All are in seconds."""

LEASE = 6
CHECK_INTERVAL = 2
CONTAINER_CHECK_INTERVAL = 10  # A published port that has no check gets one with this interval.
SCRIPT_TTL = CHECK_INTERVAL + 31
ROLE_INTERVAL = ROLE_TIMEOUT = 1

WRITE = 2  # An added or edited service is written.
REMOVAL = 10  # A service that no input declares is removed.
DRAIN = 5  # A drain has deregistered the services, or has given up.
REQUEST = 10  # One request to the agent has ended.
REPORT_INPUT = 10  # A bad file or a conflict is logged.
REPORT_AGENT = 20  # An agent that does not answer is logged.
REPORT_ENGINE = 25  # A container engine that does not answer is logged.
NEW_TOKEN = 5  # Every service is registered with a token that was replaced.

WORST_WITHDRAWAL = ROLE_INTERVAL + ROLE_TIMEOUT + 2 + 2 * LEASE  # A role gets no traffic, whatever has failed.
GRANT = ROLE_INTERVAL + 30  # A role is granted, even if it has been flapping.

TAKEOVER = 25  # A standby has replaced a dead writer, or a writer has stopped waiting for a dead standby.
FIRST_VOTE = 5  # A copy of `run --catalog` that has started or been resumed gives its opinion.

# The judge adds this to every bound, for Consul to update its catalog and for a busy machine.
SLACK = 5


def retry_wait(outage: float) -> float:
    """Returns the longest wait for the next attempt, after attempts have failed for `outage` seconds."""
    return min(2 * outage + 5, 60)
