# Moves the model stages to a GPU: `docker compose -f ops/compose.yaml -f ops/compose.cuda.yaml up --build`.
services:
  recognize:
    image: dateline:cuda
    pull_policy: build
    build:
      context: ..
      dockerfile: ops/Dockerfile
      args:
        FLAVOUR: cuda
    environment:
      DATELINE_DEVICE: cuda
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: 1, capabilities: [gpu]}
