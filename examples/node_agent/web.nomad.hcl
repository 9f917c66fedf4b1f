# A job for the two example node agents. Its task serves the agent's state folder.
job "web" {
  group "web" {
    network {
      port "http" {}
    }

    task "server" {
      driver         = "raw_exec"
      shutdown_delay = "1s"
      kill_timeout   = "2s"

      config {
        command = "python3"
        args    = ["-m", "http.server", "--bind", "${NOMAD_IP_http}", "${NOMAD_PORT_http}"]
      }

      service {
        name = "web"
        port = "http"

        check {
          type     = "http"
          path     = "/"
          interval = "1s"
          timeout  = "5s"

          check_restart {
            limit = 3
            grace = "15s"
          }
        }
      }
    }
  }
}
