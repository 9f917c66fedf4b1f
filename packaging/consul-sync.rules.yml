# Prometheus alert rules for the metrics that `consul-sync run --listen` and `exec --listen` serve.
# The first rule expects the scrape job to be named consul-sync.
groups:
  - name: consul-sync
    rules:
      - alert: ConsulSyncDown
        expr: up{job="consul-sync"} == 0
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: consul-sync on {{ $labels.instance }} does not answer
          description: Nothing repairs or removes the services of this host. See the log of consul-sync.

      - alert: ConsulSyncAgentDown
        expr: consul_sync_agent_up == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: consul-sync on {{ $labels.instance }} cannot read its Consul agent
          description: The agent is down, or refuses the token. The log of consul-sync says which.

      - alert: ConsulSyncBadInput
        expr: consul_sync_input_errors > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: An input on {{ $labels.instance }} does not load
          description: Its last good services stay registered. The page /status names the file and the line.

      - alert: ConsulSyncWriteFailing
        expr: consul_sync_service_failing == 1
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: The service {{ $labels.service }} on {{ $labels.instance }} cannot be written or removed
          description: The page /status gives the reason.

      - alert: ConsulSyncServiceCritical
        expr: consul_sync_service_health{health="critical"} == 1
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: The service {{ $labels.service }} on {{ $labels.instance }} gets no traffic
          description: Run consul-sync status on that host for the failing check and its output.

      - alert: ConsulSyncContainerRestarting
        # Between two restarts the metric can be missing for a moment.
        expr: max_over_time(consul_sync_container_restarting[90s]) == 1
        for: 3m
        labels:
          severity: warning
        annotations:
          summary: The container {{ $labels.container }} on {{ $labels.instance }} keeps restarting
          description: It gets no traffic. Run consul-sync status --docker on that host for its exit status.

      - alert: ConsulSyncNoInstanceServing
        expr: |
          count by (service) (consul_sync_service_health{health="critical"})
            unless count by (service) (consul_sync_service_health{health=~"passing|warning"})
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: No instance of the service {{ $labels.service }} gets traffic
          description: Run consul-sync status --cluster for the failing checks.

      - alert: ConsulSyncLongMaintenance
        expr: consul_sync_service_health{health="maintenance"} == 1
        for: 12h
        labels:
          severity: info
        annotations:
          summary: The service {{ $labels.service }} on {{ $labels.instance }} has been in maintenance mode for 12 hours
          description: Run consul-sync status on that host for the reason that was given.

      - alert: ConsulSyncRoleFlapping
        expr: consul_sync_role_flapping == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: The service {{ $labels.service }} on {{ $labels.instance }} keeps losing the role {{ $labels.role }}
          description: The page /status gives the last result of the role's probe.

      - alert: ConsulSyncNoCatalogWriter
        expr: consul_sync_catalog_writer_alive == 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: consul-sync on {{ $labels.instance }} sees no writer of its external services
          description: Their checks keep their last status. The log of consul-sync says why it cannot become the writer.

      - alert: ConsulSyncCatalogCopiesDisagree
        expr: sum by (instance) (consul_sync_catalog_disputed_checks) > 0 or sum by (instance) (consul_sync_catalog_disputed_services) > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: consul-sync on {{ $labels.instance }} disagrees with the other copy about external services
          description: One host cannot reach them, or has other files. The page /status lists the checks and services.

      - alert: ConsulSyncContested
        expr: increase(consul_sync_events_total{kind="contested"}[15m]) > 0
        labels:
          severity: warning
        annotations:
          summary: Two processes on {{ $labels.instance }} undo each other's writes
          description: They have the same owner. Give each its own.

      - alert: ConsulSyncKeepsRepairing
        expr: increase(consul_sync_events_total{kind="repaired"}[10m]) > 0
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: Services on {{ $labels.instance }} keep being lost or changed
          description: The log of consul-sync gives the reason for each repair.

      - alert: ConsulSyncLogLinesDropped
        expr: increase(consul_sync_log_lines_dropped_total[15m]) > 0
        labels:
          severity: warning
        annotations:
          summary: consul-sync on {{ $labels.instance }} has dropped log lines
          description: Nothing is reading its standard error.
