FROM node:22-bookworm-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
# The prepare script builds, and must wait for the sources so that this layer stays cached.
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM node:22-bookworm-slim
# git reads repositories and public-inbox epochs. It only recommends what it needs for https:// and ssh://.
RUN apt-get update \
  && apt-get install -y --no-install-recommends git ca-certificates openssh-client \
  && rm -rf /var/lib/apt/lists/* \
  && install -d -o node -g node /data \
  && ln -s /app/dist/src/cli/main.js /usr/local/bin/patchtrail
WORKDIR /app
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/package.json ./
COPY --from=build /app/examples examples
COPY --from=build /app/dist dist

ENV NODE_ENV=production PATCHTRAIL_DATA=/data PATCHTRAIL_HOST=0.0.0.0 PATCHTRAIL_PORT=7480
USER node
VOLUME /data
EXPOSE 7480
HEALTHCHECK --interval=30s --timeout=10s --start-period=30s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PATCHTRAIL_PORT}/healthz`).then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["patchtrail"]
CMD ["run"]
