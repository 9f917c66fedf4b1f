variable "domain" {
  default = "shop.example.org"
}

job "shop" {
  group "front" {
    network {
      mode = "bridge"
      port "http" {}
    }

    service {
      name        = "front"
      port        = "http"
      tags        = ["urlprefix-${var.domain}/", "alloc-${NOMAD_SHORT_ALLOC_ID}"]
      canary_tags = ["canary"]

      check {
        type     = "http"
        path     = "/"
        interval = "1s"
        timeout  = "30s"
      }

      connect {
        sidecar_service {
          proxy {
            upstreams {
              destination_name = "api"
              local_bind_port  = 9191
            }
          }
        }
      }
    }

    task "server" {
      driver = "exec"

      service {
        name                = "${JOB}-admin"
        port                = "http"
        tags                = ["standby"]
        enable_tag_override = true
        meta { task = "${NOMAD_TASK_NAME}" }

        check {
          name     = "port"
          type     = "tcp"
          interval = "1s"
          timeout  = "30s"
        }
      }
    }
  }
}
