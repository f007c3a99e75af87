# A whole pipeline on one machine: `docker compose -f ops/compose.yaml up --build`. The broker is at localhost:9092.
# `--profile monitoring` adds Prometheus and Grafana (localhost:3000). For a GPU, add `-f ops/compose.cuda.yaml`.
name: dateline

x-dateline: &dateline
  image: dateline:cpu
  pull_policy: never
  environment:
    DATELINE_BROKERS: kafka:19092

x-worker: &worker
  <<: *dateline
  depends_on:
    topics:
      condition: service_completed_successfully
  restart: unless-stopped
  stop_grace_period: 30s
  read_only: true
  tmpfs: [/tmp]

services:
  kafka:
    # 4.3.0 to 4.4.0 can break a transaction: see "Kafka versions" in docs/operations.md.
    image: apache/kafka:4.2.2
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    restart: unless-stopped
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: HOST://:9092,WORKERS://:19092,CONTROLLER://:19093
      KAFKA_ADVERTISED_LISTENERS: HOST://localhost:9092,WORKERS://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,WORKERS:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: WORKERS
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:19093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_RETENTION_MINUTES: 5256000
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1

  topics:
    <<: *dateline
    pull_policy: build
    build:
      context: ..
      dockerfile: ops/Dockerfile
    command: [topics, create]
    depends_on: [kafka]
    restart: on-failure

  segment:
    <<: *worker
    command: [worker, --stages, segment]

  recognize:
    <<: *worker
    command: [worker, --stages, "recognize,fewshot,adapt"]

  link:
    <<: *worker
    command: [worker, --stages, "candidates,filter,rank"]

  prometheus:
    profiles: [monitoring]
    image: prom/prometheus:latest
    volumes: ["./monitoring:/etc/prometheus:ro"]

  grafana:
    profiles: [monitoring]
    image: grafana/grafana:latest
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./monitoring/grafana:/etc/grafana/provisioning:ro

volumes:
  kafka:
