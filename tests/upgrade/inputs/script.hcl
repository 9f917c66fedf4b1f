# Exit status 1 is a warning.
services {
  name = "backup"
  check {
    args     = ["sh", "-c", "exit 1"]
    interval = "1s"
    timeout  = "20s"
  }
}

services {
  name = "no-script"
  check { ttl = "1h" }
}
