# Laid over compose.yaml, this opens Postgres and Redis to workers on other hosts, with passwords of your own.
services:
  postgres:
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put POSTGRES_PASSWORD in .env, in letters and digits}
    ports:
      !override ["${WORLD_HOST:?put WORLD_HOST in .env, as this host's private address}:${POSTGRES_PORT:-5432}:5432"]

  redis:
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?put REDIS_PASSWORD in .env, in letters and digits}
    ports: !override ["${WORLD_HOST}:${REDIS_PORT:-6379}:6379"]
