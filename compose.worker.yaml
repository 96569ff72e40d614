# One more worker, with its own Ollama on an NVIDIA GPU, for a world that compose.open.yaml has opened.
name: firstlight-worker

services:
  worker:
    build: .
    command: ["worker", "--pull"]
    hostname: ${WORKER_NAME:-gpu}
    init: true
    restart: unless-stopped
    environment:
      DATABASE_URL: postgres://firstlight:${POSTGRES_PASSWORD:?copy .env from the world's host}@${WORLD_HOST:?copy .env from the world's host}:${POSTGRES_PORT:-5432}/firstlight
      REDIS_URL: redis://:${REDIS_PASSWORD:?copy .env from the world's host}@${WORLD_HOST}:${REDIS_PORT:-6379}
      OLLAMA_HOST: http://ollama:11434
    depends_on:
      ollama: { condition: service_healthy }

  ollama:
    image: ollama/ollama:0.24.0
    restart: unless-stopped
    environment:
      OLLAMA_MAX_LOADED_MODELS: "1"
    volumes: ["ollama:/root/.ollama"]
    healthcheck:
      test: ["CMD", "ollama", "list"]
      interval: 5s
      retries: 24
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: all, capabilities: [gpu] }]

volumes:
  ollama:
