# The application answers /primary with 200, and /replica with 503.
services {
  name = "pg"
  port = 9871
  tags = ["db"]
  check { ttl = "1h" }

  role {
    tags    = ["primary"]
    meta    = { writes = "yes" }
    http    = "http://127.0.0.1:9871/primary"
    timeout = "30s"
  }

  role {
    tags    = ["replica"]
    http    = "http://127.0.0.1:9871/replica"
    timeout = "30s"
  }
}

services {
  name = "redis"
  port = 9871

  role {
    name    = "writer"
    tags    = ["primary"]
    weights = { passing = 5, warning = 1 }
    args    = ["true"]
    timeout = "30s"
  }
}
