# The controller and the gateway. Build from the project's root: docker build -f docker/operator.Dockerfile .
FROM node:24-bookworm-slim AS build
WORKDIR /src
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --cache /tmp/npm && rm -rf /tmp/npm
COPY . .
RUN node build/build.ts operator

FROM node:24-bookworm-slim
# glibc keeps what a burst of connections has freed, so a replica would stay near its limit. jemalloc hands it back.
RUN apt-get update && apt-get install -y --no-install-recommends libjemalloc2 && rm -rf /var/lib/apt/lists/*
ENV LD_PRELOAD=libjemalloc.so.2 MALLOC_CONF=background_thread:true,narenas:2
COPY --from=build /src/dist/operator /app
WORKDIR /app
USER 1000:1000
ENTRYPOINT ["node"]
CMD ["gateway.js"]
