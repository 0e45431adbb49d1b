# Example alert rules, for a Prometheus that scrapes /metrics in a job named "shardwire".
groups:
  - name: shardwire
    rules:
      - alert: ShardwireUnreachable
        expr: up{job="shardwire"} == 0 or absent(up{job="shardwire"})
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: The sidecar does not answer. The shard drops frames once its queue is full.
      - alert: ShardwireIntakePaused
        expr: shardwire_intake_paused == 1
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: The sidecar takes no frames. /readyz gives the reason.
      - alert: ShardwireShardDown
        expr: shardwire_shard_down == 1
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.shard }} has stopped sending heartbeats."
      - alert: ShardwireKafkaDown
        expr: shardwire_kafka_up == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Events wait in the journal for Kafka. /readyz gives the reason.
      - alert: ShardwireBacklogOld
        expr: shardwire_kafka_backlog_age_seconds > 900
        labels: { severity: warning }
        annotations:
          summary: An event has waited {{ $value | humanizeDuration }} for Kafka.
      - alert: ShardwireEventsRefused
        expr: increase(shardwire_events_refused_total[15m]) > 0
        labels: { severity: critical }
        annotations:
          summary: Kafka refused events for good. The log gives the reason.
      - alert: ShardwireWebhookDown
        expr: shardwire_webhook_up == 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "Webhook {{ $labels.webhook }} is failing or off. `shardwire status` says why."
      - alert: ShardwireWarningsWait
        expr: shardwire_mail_up == 0 or shardwire_discord_up == 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Warnings cannot go to players. `shardwire status` gives the cure.
      - alert: ShardwireWebhookSetAside
        expr: increase(shardwire_webhook_set_aside_total[15m]) > 0
        labels: { severity: warning }
        annotations:
          summary: "Webhook {{ $labels.webhook }} has set an event aside. The log names it."
      - alert: ShardwireFramesRejected
        expr: increase(shardwire_frames_rejected_total[15m]) > 0
        labels: { severity: warning }
        annotations:
          summary: A shard sends invalid frames. /v1/rejections shows the latest.
      - alert: ShardwireFramesLost
        expr: increase(shardwire_frames_missed_total[15m]) > 0
        labels: { severity: warning }
        annotations:
          summary: A shard skipped frames. The state is in doubt until the next sweep.
      - alert: ShardwireEmitterDropping
        expr: delta(shardwire_shard_dropped_frames[15m]) > 0
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.shard }} drops frames before it sends them."
      - alert: ShardwireDiskLow
        expr: shardwire_disk_free_bytes < 1024 ^ 3
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The data folder's disk has {{ $value | humanize1024 }}B left.
