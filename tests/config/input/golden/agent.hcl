datacenter = "east"
data_dir   = "/var/lib/consul"

services {
  id   = "ledger-1"
  name = "ledger"
  port = 0x1f90
  address = "2001:db8::7"
  tags = ["${literal}", "v2",]
  meta = { team = "money" }
  enable_tag_override = true
  weights { passing = 3 }
  tagged_addresses {
    wan { address = "198.51.100.7", port = 443 }
  }
  locality { region = "eu", zone = "eu-1a" }

  check { name = "beat" ttl = "30s" status = "warning" notes = "sent by the app" }
  checks = [
    {
      id = "ledger-http"
      http = "https://localhost:8080/health"
      method = "POST"
      body = "{}"
      header { Accept = ["text/plain"] }
      disable_redirects = true
      tls_server_name = "ledger.example.test"
      TLSSkipVerify = true
      interval = "10s"
      timeout = "1500ms"
      success_before_passing = 2
      failures_before_warning = 1
      failures_before_critical = 3
      output_max_size = 512
      deregister_critical_service_after = "90m"
    },
    { tcp = "localhost:8080", tcp_use_tls = true, interval = "10s" },
    { udp = "localhost:8125", interval = "10s" },
    { grpc = "localhost:9090/ledger", grpc_use_tls = true, interval = "10s" },
    { h2ping = "localhost:8443", h2ping_use_tls = false, interval = "10s" },
    { args = ["/bin/check", "-q"], docker_container_id = "f00d", shell = "/bin/sh", interval = "1m" },
    { alias_service = "db", alias_node = "store" },
    { os_service = "Ledger", interval = "10s" },
  ]

  connect {
    sidecar_service {
      port = 21000
      check { tcp = "localhost:21000", interval = "10s" }
      proxy {
        upstreams = [
          { destination_name = "db", local_bind_port = 5432, mesh_gateway { mode = "remote" } },
          { destination_name = "near", destination_type = "prepared_query", local_bind_socket_path = "/run/near" },
        ]
      }
    }
  }
}

services {
  name = "ledger-proxy"
  kind = "connect-proxy"
  port = 21001
  proxy {
    destination_service_name = "ledger"
    destination_service_id   = "ledger-1"
    local_service_address    = "127.0.0.1"
    local_service_port       = 8080
    mode = "transparent"
    transparent_proxy { outbound_listener_port = 15001, dialed_directly = true }
    config { protocol = "http", limits { max_connections = 10 } }
    expose {
      checks = true
      paths = [{ path = "/metrics", local_path_port = 8080, listener_port = 21500, protocol = "http" }]
    }
    envoy_extensions = [{ name = "builtin/lua", required = true, arguments { Listener = "inbound" } }]
    access_logs { enabled = true, type = "file", path = "/var/log/envoy.log" }
  }
}

service {
  name  = "many-ports"
  ports = [{ name = "http", port = 80, default = true }, { name = "admin", port = 81 }]
  connect { native = true }
}
