# Traefik's settings for compose.yaml. By default, Traefik would see a change only after 15 s.
entryPoints:
  web:
    address: :8000
providers:
  providersThrottleDuration: 100ms
  consulCatalog:
    exposedByDefault: false
    refreshInterval: 1s
global:
  checkNewVersion: false
