# Definitions with the fields and the kinds of check that most services have.
services {
  name    = "web"
  port    = 9871
  address = "127.0.0.1"
  tags    = ["v1", "urlprefix-/ redirect=302,https://example.org", "naïve \"quoted\""]
  meta { team = "shop" }
  weights {
    passing = 10
    warning = 2
  }
  tagged_addresses {
    wan {
      address = "192.0.2.1"
      port    = 443
    }
  }
  checks = [
    { name = "port", tcp = "127.0.0.1:9871", interval = "1s", timeout = "30s" },
    { id = "web-page", name = "page", http = "http://127.0.0.1:9871/?deep=1", method = "HEAD",
      header = { Accept = ["text/html"] }, interval = "1s", timeout = "30s", notes = "The home page." },
    { name = "queue", ttl = "1h", deregister_critical_service_after = "90m" },
  ]
}

services {
  name = "worker"
  id   = "worker-1"
  check { ttl = "1h" }
}

services {
  name = "unchecked"
}
