variable "zones" {
  type    = list(string)
  default = ["a", "b"]
}
locals { prefix = "shop" }
job "shop" {
  meta { tier = "${NOMAD_JOB_NAME}" }
  constraint {
    attribute = "${attr.kernel.version}"
    operator  = "is_set"
  }
  group "web" {
    network {
      mode = "bridge"
      port "http" { to = 80 }
    }
    dynamic "service" {
      for_each = var.zones
      content {
        name             = "${local.prefix}-${service.value}"
        port             = "http"
        tags             = ["${NOMAD_META_tier}", "at-${NOMAD_ADDR_http}"]
        tagged_addresses = { wan = "192.0.2.1:443" }
        check {
          type     = "http"
          path     = "/health"
          interval = "10s"
          timeout  = "2s"
        }
        connect {
          sidecar_service {}
        }
      }
    }
    task "app" { driver = "docker" }
  }
}
