# A Compose project behind Traefik. See docs/containers.md.
# Compose stops all replicas of a service together, so the application runs as two services, which are changed in turn.
name: shop

x-web: &web
  image: busybox
  # After its stop signal, the server keeps answering until Traefik has seen that it is no longer registered.
  command: [sh, -c, 'trap "sleep 5; exit 0" TERM; mkdir -p /site; echo "$$(hostname) $$VERSION" >/site/index.html;
                     httpd -f -h /site & wait']
  environment:
    VERSION: ${VERSION:-1}
  ports: ["80"]  # The engine chooses the host's port, so that there can be replicas.
  restart: unless-stopped
  labels:
    SERVICE_CHECK_HTTP: /
    SERVICE_CHECK_INTERVAL: 1s
    traefik.enable: "true"
    traefik.http.routers.shop.rule: PathPrefix(`/`)
    traefik.http.services.shop.loadbalancer.passhostheader: "true"  # This puts both into one Traefik service.

services:
  blue: *web
  green: *web
