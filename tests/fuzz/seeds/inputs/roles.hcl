service {
  name = "pg"
  port = 5432
  role {
    tags      = ["primary"]
    meta      = { writable = "yes" }
    http      = "http://127.0.0.1:8008/primary"
    interval  = "1s"
    successes = 2
    weights { passing = 5 }
  }
  role {
    name = "replica"
    tags = ["replica"]
    args = ["/bin/is-replica"]
  }
}
