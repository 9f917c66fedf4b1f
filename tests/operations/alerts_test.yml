# promtool runs this. A check with no exp_alerts expects that the alert does not fire.
rule_files:
  - ../../packaging/consul-sync.rules.yml

tests:
  # A restart raises no alert, and an outage does.
  - interval: 1m
    input_series:
      - series: 'up{instance="a",job="consul-sync"}'
        values: 1 0 1 0x5
      - series: 'consul_sync_agent_up{instance="a"}'
        values: 1 0 1 0x5
    alert_rule_test:
      - {eval_time: 4m, alertname: ConsulSyncDown}
      - {eval_time: 4m, alertname: ConsulSyncAgentDown}
      - eval_time: 6m
        alertname: ConsulSyncDown
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, job: consul-sync}
            exp_annotations:
              summary: consul-sync on a does not answer
              description: Nothing repairs or removes the services of this host. See the log of consul-sync.
      - eval_time: 6m
        alertname: ConsulSyncAgentDown
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations:
              summary: consul-sync on a cannot read its Consul agent
              description: The agent is down, or refuses the token. The log of consul-sync says which.

  # A container that needs a few tries raises no alert, and one that goes on restarting does.
  - interval: 30s
    input_series:
      - series: 'consul_sync_container_restarting{instance="a",container="brief"}'
        values: 1 1 stale
      - series: 'consul_sync_container_restarting{instance="a",container="web-1"}'
        values: 1 1 1 stale 1x10
    alert_rule_test:
      - {eval_time: 2m, alertname: ConsulSyncContainerRestarting}
      - eval_time: 4m
        alertname: ConsulSyncContainerRestarting
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, container: web-1}
            exp_annotations:
              summary: The container web-1 on a keeps restarting
              description: It gets no traffic. Run consul-sync status --docker on that host for its exit status.

  # A bad input and a refused write are given five minutes.
  - interval: 1m
    input_series:
      - series: 'consul_sync_input_errors{instance="a"}'
        values: 0 1x10
      - series: 'consul_sync_service_failing{instance="a",service="web"}'
        values: _ 1x10
    alert_rule_test:
      - {eval_time: 5m, alertname: ConsulSyncBadInput}
      - {eval_time: 5m, alertname: ConsulSyncWriteFailing}
      - eval_time: 7m
        alertname: ConsulSyncBadInput
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: An input on a does not load
              description: Its last good services stay registered. The page /status names the file and the line.
      - eval_time: 7m
        alertname: ConsulSyncWriteFailing
        exp_alerts:
          - exp_labels: {severity: critical, instance: a, service: web}
            exp_annotations:
              summary: The service web on a cannot be written or removed
              description: The page /status gives the reason.

  # One instance fails, and one in warning still serves.
  - interval: 1m
    input_series:
      - series: 'consul_sync_service_health{instance="a",service="web",health="critical"}'
        values: 1x10
      - series: 'consul_sync_service_health{instance="b",service="web",health="warning"}'
        values: 1x10
    alert_rule_test:
      - {eval_time: 1m, alertname: ConsulSyncServiceCritical}
      - eval_time: 3m
        alertname: ConsulSyncServiceCritical
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, service: web, health: critical}
            exp_annotations:
              summary: The service web on a gets no traffic
              description: Run consul-sync status on that host for the failing check and its output.
      - {eval_time: 5m, alertname: ConsulSyncNoInstanceServing}

  # One instance fails while the other is in maintenance.
  - interval: 1m
    input_series:
      - series: 'consul_sync_service_health{instance="a",service="web",health="critical"}'
        values: 1x10
      - series: 'consul_sync_service_health{instance="b",service="web",health="maintenance"}'
        values: 1x10
      - series: 'consul_sync_service_health{instance="b",service="db",health="passing"}'
        values: 1x10
    alert_rule_test:
      - eval_time: 2m
        alertname: ConsulSyncNoInstanceServing
        exp_alerts:
          - exp_labels: {severity: critical, service: web}
            exp_annotations:
              summary: No instance of the service web gets traffic
              description: Run consul-sync status --cluster for the failing checks.

  # Maintenance is no failure, until it seems forgotten.
  - interval: 1m
    input_series:
      - series: 'consul_sync_service_health{instance="a",service="web",health="maintenance"}'
        values: 1x800
    alert_rule_test:
      - {eval_time: 1h, alertname: ConsulSyncServiceCritical}
      - {eval_time: 1h, alertname: ConsulSyncNoInstanceServing}
      - {eval_time: 11h, alertname: ConsulSyncLongMaintenance}
      - eval_time: 13h
        alertname: ConsulSyncLongMaintenance
        exp_alerts:
          - exp_labels: {severity: info, instance: a, service: web, health: maintenance}
            exp_annotations:
              summary: The service web on a has been in maintenance mode for 12 hours
              description: Run consul-sync status on that host for the reason that was given.

  # One repair of many services, as after a wiped agent, raises no alert. Repairs that go on do.
  - interval: 1m
    input_series:
      - series: 'consul_sync_events_total{instance="a",kind="repaired"}'
        values: 0+1x60
      - series: 'consul_sync_events_total{instance="b",kind="repaired"}'
        values: 0 0 500x60
    alert_rule_test:
      - {eval_time: 20m, alertname: ConsulSyncKeepsRepairing}
      - eval_time: 40m
        alertname: ConsulSyncKeepsRepairing
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, kind: repaired}
            exp_annotations:
              summary: Services on a keep being lost or changed
              description: The log of consul-sync gives the reason for each repair.

  # Files that reach the two hosts a minute apart raise no alert.
  - interval: 30s
    input_series:
      - series: 'consul_sync_catalog_disputed_checks{instance="a",failed_by="writer"}'
        values: 3x20
      - series: 'consul_sync_catalog_disputed_services{instance="b"}'
        values: 1 1 0x20
    alert_rule_test:
      - eval_time: 6m
        alertname: ConsulSyncCatalogCopiesDisagree
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: consul-sync on a disagrees with the other copy about external services
              description: One host cannot reach them, or has other files. The page /status lists the checks and services.

  # A takeover by a standby is too short to raise an alert.
  - interval: 30s
    input_series:
      - series: 'consul_sync_catalog_writer_alive{instance="a"}'
        values: 1 0x20
      - series: 'consul_sync_catalog_writer_alive{instance="b"}'
        values: 1 1 1 1 0 1x20
      - series: 'consul_sync_role_flapping{instance="a",id="pg",service="pg",role="primary"}'
        values: 1x20
      - series: 'consul_sync_role_flapping{instance="a",id="pg",service="pg",role="replica"}'
        values: 1 1 0x20
    alert_rule_test:
      - eval_time: 2m
        alertname: ConsulSyncNoCatalogWriter
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations:
              summary: consul-sync on a sees no writer of its external services
              description: Their checks keep their last status. The log of consul-sync says why it cannot become the writer.
      - eval_time: 6m
        alertname: ConsulSyncRoleFlapping
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, id: pg, service: pg, role: primary}
            exp_annotations:
              summary: The service pg on a keeps losing the role primary
              description: The page /status gives the last result of the role's probe.

  # These two fire at the first event, and end by themselves.
  - interval: 1m
    input_series:
      - series: 'consul_sync_events_total{instance="a",kind="contested"}'
        values: 0 0 1x30
      - series: 'consul_sync_log_lines_dropped_total{instance="a"}'
        values: 0 0 7x30
    alert_rule_test:
      - eval_time: 3m
        alertname: ConsulSyncContested
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, kind: contested}
            exp_annotations:
              summary: Two processes on a undo each other's writes
              description: They have the same owner. Give each its own.
      - eval_time: 3m
        alertname: ConsulSyncLogLinesDropped
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: consul-sync on a has dropped log lines
              description: Nothing is reading its standard error.
      - {eval_time: 25m, alertname: ConsulSyncContested}
      - {eval_time: 25m, alertname: ConsulSyncLogLinesDropped}
