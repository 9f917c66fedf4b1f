# A Consul service definition, as `consul services register` takes it.
service {
  name = "cache"
  port = 6379
  tags = ["primary"]

  check {
    tcp      = "127.0.0.1:6379"
    interval = "2s"
  }
}
