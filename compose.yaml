# The village with its three servers. See docs/deployment.md.
name: firstlight

services:
  firstlight:
    build: .
    command: ["run", "--pull", "--host", "0.0.0.0"]
    init: true
    restart: unless-stopped
    environment:
      DATABASE_URL: postgres://firstlight:${POSTGRES_PASSWORD:-firstlight}@postgres:5432/firstlight
      REDIS_URL: redis://:${REDIS_PASSWORD:-firstlight}@redis:6379
      OLLAMA_HOST: http://ollama:11434
      # Inside a container the page cannot listen on loopback, and anywhere else it asks for a token.
      FIRSTLIGHT_TOKEN: ${FIRSTLIGHT_TOKEN:?put FIRSTLIGHT_TOKEN=some-long-secret in a file named .env}
    ports: ["127.0.0.1:4180:4180"]
    healthcheck:
      test: ["CMD", "node", "-e", "fetch('http://127.0.0.1:4180/healthz').then((r) => process.exit(r.ok ? 0 : 1))"]
      interval: 10s
      # The first start downloads the models.
      start_period: 15m
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_healthy }
      ollama: { condition: service_healthy }

  postgres:
    image: pgvector/pgvector:0.8.1-pg18
    restart: unless-stopped
    environment:
      POSTGRES_USER: firstlight
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-firstlight}
    volumes: ["postgres:/var/lib/postgresql"]
    ports: ["127.0.0.1:${POSTGRES_PORT:-5432}:5432"]
    healthcheck:
      # Over TCP, because the server that sets up a new volume listens only on its socket.
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "firstlight"]
      interval: 2s
      retries: 30

  redis:
    image: redis:8.2.2-alpine
    command:
      ["--appendonly", "yes", "--maxmemory-policy", "noeviction", "--requirepass", "${REDIS_PASSWORD:-firstlight}"]
    restart: unless-stopped
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:-firstlight}
    volumes: ["redis:/data"]
    ports: ["127.0.0.1:${REDIS_PORT:-6379}:6379"]
    healthcheck:
      test: ["CMD-SHELL", "redis-cli ping | grep -q PONG"]
      interval: 2s
      retries: 30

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

volumes:
  postgres:
  redis:
  ollama:
