# Settings without a value here come from the shell or from .env; see docs/settings.md.
x-role: &role
  build: .
  restart: unless-stopped
  init: true
  stop_grace_period: 30s
  # The workers fetch mirrors of repositories into it, and the API reads them.
  volumes:
    - data:/data
  depends_on:
    redis:
      condition: service_healthy
    postgres:
      condition: service_healthy

x-environment: &environment
  DATABASE_URL: postgres://patchtrail@postgres/patchtrail
  # Apart from the URL, so that it needs no percent-encoding.
  PGPASSWORD: &password ${POSTGRES_PASSWORD:?choose a password for the database}
  REDIS_URL: redis://redis:6379
  PATCHTRAIL_PUBLIC_URL:
  PATCHTRAIL_LOG_LEVEL:
  PATCHTRAIL_PRIVATE:
  PATCHTRAIL_ALLOW_PRIVATE_WEBHOOKS:
  PATCHTRAIL_RATE_LIMIT:
  # A proxy on the host reaches the API from the network's gateway, whatever address it has on the host.
  PATCHTRAIL_TRUST_PROXY: ${PATCHTRAIL_TRUST_PROXY:+${PATCHTRAIL_TRUST_PROXY},${PATCHTRAIL_NETWORK:-10.74.80}.1}
  PATCHTRAIL_SYNC_SECONDS:
  PATCHTRAIL_FOLLOW_SECONDS:
  PATCHTRAIL_STALL_SECONDS:
  PATCHTRAIL_EVENT_RETENTION_DAYS:
  PATCHTRAIL_KEEP_NO_ARCHIVE:
  PATCHTRAIL_MAILMAP:
  PATCHTRAIL_DNS:
  PATCHTRAIL_TRUSTED_MAIL_SERVERS:
  PATCHTRAIL_SITE_NAME:
  PATCHTRAIL_PRIVACY_URL:
  SMTP_URL:
  SMTP_PASSWORD:
  SMTP_FROM:
  SMTP_CA_FILE:
  SMTP_ALLOW_PLAINTEXT:
  https_proxy:
  http_proxy:
  no_proxy:
  HTTPS_PROXY:
  HTTP_PROXY:
  NO_PROXY:

services:
  poller:
    <<: *role
    command: [run, --role, poller]
    environment:
      <<: *environment
      # Only this role may know a mailbox's password.
      IMAP_URL:
      IMAP_PASSWORD:
      IMAP_PASSWORD_FILE:
      IMAP_TOKEN_FILE:
      IMAP_CA_FILE:
      IMAP_ALLOW_PLAINTEXT:
      IMAP_POLL_SECONDS:
      PATCHTRAIL_CONFIG:
      PATCHTRAIL_LIST:
      PATCHTRAIL_LIST_IDS:
      PATCHTRAIL_LIST_ADDRESSES:
      PATCHTRAIL_LMTP_PORT:
      # Only other containers reach it, until an override publishes the port.
      PATCHTRAIL_LMTP_HOST: 0.0.0.0
    # The image's check asks the API, which only that role serves.
    healthcheck:
      disable: true

  worker:
    <<: *role
    command: [run, --role, worker]
    environment: *environment
    healthcheck:
      disable: true

  api:
    <<: *role
    command: [run, --role, api]
    environment: *environment
    ports:
      - 127.0.0.1:7480:7480

  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: patchtrail
      POSTGRES_PASSWORD: *password
    restart: unless-stopped
    shm_size: 256mb
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, on which the server that only sets the database up does not listen.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, patchtrail]
      interval: 5s

  redis:
    image: redis:7-alpine
    # Nothing is saved, because the archive knows what is left to do.
    command: [redis-server, --maxmemory-policy, noeviction, --save, '']
    restart: unless-stopped
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

networks:
  default:
    ipam:
      config:
        - subnet: ${PATCHTRAIL_NETWORK:-10.74.80}.0/24
          gateway: ${PATCHTRAIL_NETWORK:-10.74.80}.1

volumes:
  data:
  database:
