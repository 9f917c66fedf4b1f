# Registers this host's containers with the Consul agent that runs on the host. See docs/containers.md.
services:
  consul-sync:
    image: consul-sync  # Build it from packaging/Containerfile.
    pull_policy: never
    command: [run, --docker]
    network_mode: host  # This lets it reach the agent at 127.0.0.1:8500.
    volumes:
      - ${DOCKER_SOCKET:-/var/run/docker.sock}:/var/run/docker.sock
    restart: unless-stopped

  web:
    image: ${WEB_IMAGE:-nginx}
    ports:
      - "80"  # The engine chooses the host's port, so `docker compose up --scale web=3` works.
    labels:
      SERVICE_NAME: web
      SERVICE_TAGS: public,v1
      SERVICE_CHECK_HTTP: /
      SERVICE_CHECK_INTERVAL: 2s
