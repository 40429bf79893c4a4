# The controller and the gateway. Build from the project's root: docker build -f docker/operator.Dockerfile .
FROM node:24-bookworm-slim AS build
WORKDIR /src
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --cache /tmp/npm && rm -rf /tmp/npm
COPY . .
RUN node build/build.ts operator

FROM node:24-bookworm-slim
COPY --from=build /src/dist/operator /app
WORKDIR /app
USER 1000:1000
ENTRYPOINT ["node"]
CMD ["gateway.js"]
