# The agent chooses this sidecar's port and checks.
services {
  name = "api"
  port = 9871
  check { ttl = "1h" }
  connect { sidecar_service {} }
}

# This sidecar has checks, meta and a proxy configuration of its own.
services {
  name = "billing"
  port = 9871
  connect {
    sidecar_service {
      port = 9873
      meta { role = "proxy" }
      checks = [{ name = "envoy", ttl = "1h" }, { name = "parent", alias_service = "billing" }]
      proxy {
        config {
          protocol = "http"
          ratio    = 0.25
          limits { connections = 100 }
        }
        upstreams = [{ destination_name = "api", local_bind_port = 9191 }]
      }
    }
  }
}
