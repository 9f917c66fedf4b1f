# Registers this host's containers with the Consul agent that runs on the host. See docs/containers.md.
# Keep it in a project of its own, so that it sees the containers of the others stop.
services:
  consul-sync:
    image: consul-sync  # Build it from packaging/Containerfile.
    pull_policy: never
    command: [run, --docker]
    network_mode: host  # This lets it reach the agent at 127.0.0.1:8500.
    volumes:
      - ${DOCKER_SOCKET:-/var/run/docker.sock}:/var/run/docker.sock
    restart: unless-stopped
