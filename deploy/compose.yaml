# Interlock and Postgres on one host. Make the secrets once, and keep them: the audit log
# cannot be read without INTERLOCK_SECRET.
#
#   cd deploy
#   (umask 077; for name in POSTGRES_PASSWORD INTERLOCK_SECRET INTERLOCK_ADMIN_KEY; do
#     echo "$name=$(openssl rand -hex 32)"; done >> .env)
#   docker compose up --build
#
# POLICY_DIR names a folder of policies, which every user must be able to read.
name: interlock

services:
  interlock:
    build: ..
    environment:
      # Both links are plain text, since neither leaves this host.
      INTERLOCK_ALLOW_PLAINTEXT: "true"
      INTERLOCK_DATABASE_URL: postgres://interlock@postgres/interlock?sslmode=disable
      # Apart from the URL, the password needs no escaping.
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
      INTERLOCK_SECRET: ${INTERLOCK_SECRET:?set it in deploy/.env}
      INTERLOCK_ADMIN_KEY: ${INTERLOCK_ADMIN_KEY:?set it in deploy/.env}
      INTERLOCK_POLICY: /policies
    volumes:
      - ${POLICY_DIR:-../examples/quickstart}:/policies:ro
    # To publish these beyond loopback, replace INTERLOCK_ALLOW_PLAINTEXT with INTERLOCK_TLS_CERT and INTERLOCK_TLS_KEY.
    ports:
      - 127.0.0.1:7470:7470
      - 127.0.0.1:7471:7471
    depends_on:
      postgres:
        condition: service_healthy
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 45s
    restart: unless-stopped

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: interlock
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    volumes:
      - data:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that sets up a new volume listens on a socket only.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=interlock]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  data:
