# Run this beside each Redis server: consul-sync run redis.hcl --enable-script-checks
# Clients then find the primary at primary.redis.service.consul, and the replicas at replica.redis.service.consul.
service {
  name = "redis"
  port = 6379

  check {
    tcp      = "127.0.0.1:6379"
    interval = "1s"
  }

  role {
    tags     = ["primary"]
    args     = ["/bin/sh", "-c", "redis-cli -p 6379 info replication | grep -q ^role:master"]
    interval = "500ms"
  }

  # A replica that has lost its primary may have old data, so it gets no reads.
  role {
    tags     = ["replica"]
    args     = ["/bin/sh", "-c", "redis-cli -p 6379 info replication | grep -q ^master_link_status:up"]
    interval = "500ms"
  }
}
