variable "hosts" {
  type    = list(string)
  default = ["shop.example.test", "boutique.example.test"]
}

locals {
  routes = [for host in var.hosts : "urlprefix-${host}:80/ redirect=302,https://${host}"]
}

job "shop" {
  meta {
    release = "2.4"
  }

  group "front" {
    network {
      port "http" { to = 8080 }
      port "admin-ui" { static = 9100 }
    }

    service {
      name = "${JOB}-web"
      port = "http"
      tags = concat(local.routes, ["inside=${NOMAD_PORT_http}", "admin=${NOMAD_ADDR_admin_ui}", "café"])

      meta {
        release = "${NOMAD_META_release}"
      }
      tagged_addresses {
        wan = "127.0.0.9:443"
        lan = "127.0.0.8"
      }
      weights {
        passing = 4
        warning = 0
      }

      dynamic "check" {
        for_each = { live = "/a/../live", ready = "ready now?full=1" }
        content {
          name     = check.key
          type     = "http"
          path     = check.value
          interval = "90s"
          timeout  = "2s"
          header {
            X-Group = ["${NOMAD_GROUP_NAME}"]
          }
        }
      }
    }

    task "server" {
      driver = "raw_exec"
      config {
        command = "/bin/sleep"
        args    = ["600"]
      }
      meta {
        release = "2.5"
      }
      env {
        BUILD = "r${NOMAD_META_RELEASE}"
      }

      service {
        port = "admin-ui"
        tags = ["${BUILD}", "${NOMAD_MEMORY_LIMIT}MB"]

        check {
          type           = "grpc"
          grpc_service   = "admin.v1"
          initial_status = "passing"
          interval       = "5s"
          timeout        = "1s"
        }
        check {
          name     = "queue"
          type     = "script"
          command  = "/bin/true"
          interval = "10s"
          timeout  = "3s"
        }
      }
    }
  }
}
