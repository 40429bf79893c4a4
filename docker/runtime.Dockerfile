# An agent's pod. Build from the project's root: docker build -f docker/runtime.Dockerfile .
FROM node:24-bookworm-slim AS build
WORKDIR /src
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --cache /tmp/npm && rm -rf /tmp/npm
COPY . .
RUN node build/build.ts runtime

FROM node:24-bookworm-slim AS system
COPY docker/browser-harness.txt /tmp/requirements.txt
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates curl file git jq procps python3 python3-venv ripgrep tini \
 && python3 -m venv --without-pip /opt/browser-harness && python3 -m venv /tmp/pip \
 && /tmp/pip/bin/pip --python /opt/browser-harness/bin/python install --cert /etc/ssl/certs/ca-certificates.crt \
      --quiet --no-cache-dir --no-deps --only-binary :all: --requirement /tmp/requirements.txt \
 && groupadd --gid 911 archivebox \
 && useradd --uid 911 --gid 911 --shell /bin/bash --no-create-home --home-dir /data/opencode/home archivebox \
 && rm -rf /tmp/* /var/lib/apt/lists/* /var/cache/* /var/log/* /usr/share/doc /usr/share/info /usr/share/locale /usr/share/man \
      /usr/local/include /usr/local/share/doc /usr/local/share/man /opt/yarn-* /usr/local/bin/yarn* \
 && find / -xdev -type f -perm /6000 -exec chmod a-s {} +

# Copied whole into an empty image, because files deleted from the base would still be in its layers.
FROM scratch
COPY --from=system / /
COPY --from=build /src/dist/runtime /app
# A login shell resets PATH, so the agent's commands are linked into a folder that it keeps.
# Node looks for a package in every folder above a script, so scripts anywhere can import Stagehand.
RUN ln -s /app/bin/* /usr/local/bin/ && ln -s /app/node_modules /node_modules
ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin LANG=C.UTF-8
USER 911:911
RUN for program in opencode node rg git jq file curl ps tini browser-harness; do \
      HOME=/tmp/check "$program" --version >/dev/null || exit 1; \
    done \
 && abx-agent --help >/dev/null && node --check /app/commands/archivebox.cjs && node --check /app/supervisor.js && node -e "import('@browserbasehq/stagehand')" \
 && rm -rf /tmp/check /tmp/opencode /tmp/browser-harness
# As process 1, OpenCode would ignore SIGTERM and nothing would reap its tools' orphans.
ENTRYPOINT ["tini", "--", "node", "/app/supervisor.js"]
