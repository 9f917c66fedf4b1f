variable "domain" {
  default = "shop.example.org"
}

job "shop" {
  group "web" {
    network {
      port "http" {}
    }

    service {
      name = "web"
      port = "http"

      # Routes for fabio. They contain spaces and URLs, and reach Consul unchanged.
      tags = [
        "urlprefix-${var.domain}:80/ redirect=302,https://${var.domain}",
        "urlprefix-${var.domain}:443/",
      ]

      check {
        name     = "home page"
        type     = "http"
        path     = "/"
        interval = "2s"
        timeout  = "1s"
      }
    }

    task "server" {
      driver = "raw_exec"

      config {
        command = "python3"
        args    = ["-m", "http.server", "${NOMAD_PORT_http}"]
      }
    }
  }
}
