services {
  name = "orders-db"
  port = 9871
  tags = ["v1"]
  node {
    name    = "rds-orders"
    address = "127.0.0.1"
    meta { provider = "rds" }
  }
  checks = [
    { name = "port", tcp = "127.0.0.1:9871", interval = "1s", timeout = "30s", status = "passing" },
    { id = "orders-page", name = "page", http = "http://127.0.0.1:9871/?key=hidden", header = { Accept = ["text/html"] },
      interval = "1s", timeout = "30s", status = "passing" },
  ]
}

services {
  name = "orders-archive"
  port = 9872
  node {
    name    = "rds-orders"
    address = "127.0.0.1"
    meta { provider = "rds" }
  }
}
