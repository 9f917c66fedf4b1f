job "reports" {
  group "reports" {
    task "worker" {
      driver = "exec"

      service {
        name = "reports"

        # Exit status 1 is a warning.
        check {
          name     = "backlog"
          type     = "script"
          command  = "sh"
          args     = ["-c", "exit 1"]
          interval = "1s"
          timeout  = "45s"
        }
      }
    }
  }
}
