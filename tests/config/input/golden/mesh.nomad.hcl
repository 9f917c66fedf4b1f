job "mesh" {
  group "api" {
    network {
      mode = "bridge"
      port "metrics" {}
    }

    service {
      name = "${NOMAD_JOB_NAME}-api"
      port = 9001

      check {
        name     = "health"
        type     = "http"
        path     = "/health"
        expose   = true
        interval = "10s"
        timeout  = "2s"
      }

      connect {
        sidecar_service {
          tags = ["proxy"]
          proxy {
            upstreams {
              destination_name = "db"
              local_bind_port  = 5432
              datacenter       = "${node.datacenter}"
              mesh_gateway {
                mode = "local"
              }
            }
            expose {
              path {
                path            = "/metrics"
                protocol        = "http"
                local_path_port = 9002
                listener_port   = "metrics"
              }
            }
            config {
              protocol = "http"
              limits {
                max_connections = 10
              }
            }
          }
        }
      }
    }

    task "api" {
      driver = "docker"
    }
  }

  group "edge" {
    network {
      mode = "bridge"
      port "in" { static = 8443 }
    }

    service {
      name = "way-in"
      port = "in"
      connect {
        gateway {
          proxy {
            connect_timeout = "1500ms"
          }
          ingress {
            listener {
              port     = 8443
              protocol = "tcp"
              service {
                name = "mesh-api"
              }
            }
          }
        }
      }
    }

    service {
      name = "way-out"
      connect {
        gateway {
          terminating {
            service {
              name = "billing"
            }
          }
        }
      }
    }
  }
}
