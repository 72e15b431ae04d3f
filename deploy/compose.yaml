# Lookout, with Prefect's data in PostgreSQL. See docs/deploy.md.
name: lookout

services:
  lookout:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    environment:
      LOOKOUT_DATABASE_URL: postgresql://prefect:${POSTGRES_PASSWORD:?put one in deploy/.env, such as from `openssl rand -hex 24`}@postgres/prefect
    ports:
      - 127.0.0.1:4200:4200
      - 127.0.0.1:4300:4300
    volumes:
      - workspace:/workspace
      - home:/home/lookout # the embedding model
    depends_on:
      postgres:
        condition: service_healthy
    healthcheck: # the test is the image's: GET /health
      interval: 30s
      start_period: 3m
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 1m
    restart: unless-stopped

  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: prefect
      POSTGRES_DB: prefect
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put one in deploy/.env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # By TCP, which the server that first builds the database does not answer.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, prefect]
      interval: 5s
      retries: 24
    restart: unless-stopped

volumes:
  workspace:
  home:
  postgres:
