# Tests every change. For a tag such as v0.1.0, also publishes the images and the chart under the repository variable
# REGISTRY (a host and a path), with the secrets REGISTRY_USERNAME and REGISTRY_PASSWORD.
name: Test and publish
on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:
permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: sudo --preserve-env env "PATH=$PATH" .ci/run

  publish:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: test
    runs-on: ubuntu-24.04
    env:
      REGISTRY: ${{ vars.REGISTRY }}
    steps:
      - uses: actions/checkout@v4
      - uses: docker/setup-qemu-action@v3
      - uses: docker/setup-buildx-action@v3
      - uses: azure/setup-helm@v4
      - name: Log in
        env:
          USERNAME: ${{ secrets.REGISTRY_USERNAME }}
          PASSWORD: ${{ secrets.REGISTRY_PASSWORD }}
        run: |
          docker login "${REGISTRY%%/*}" --username "$USERNAME" --password-stdin <<<"$PASSWORD"
          helm registry login "${REGISTRY%%/*}" --username "$USERNAME" --password-stdin <<<"$PASSWORD"
      - name: Publish the images, and a chart that names their digests
        run: |
          version=${GITHUB_REF_NAME#v}
          [ "$version" = "$(jq -r .version package.json)" ] || { echo "The tag is not package.json's version." >&2; exit 1; }
          for pair in operator:image runtime:runtimeImage; do
            name=${pair%:*} key=${pair#*:}
            docker buildx build --platform linux/amd64,linux/arm64 --push --metadata-file "$RUNNER_TEMP/$name.json" \
              --file "docker/$name.Dockerfile" --tag "$REGISTRY/$name:$version" .
            digest=$(jq -r '."containerimage.digest"' "$RUNNER_TEMP/$name.json")
            yq --inplace ".$key.repository = \"$REGISTRY/$name\" | .$key.digest = \"$digest\"" charts/archivebox-agent/values.yaml
          done
          helm package charts/archivebox-agent --version "$version" --app-version "$version"
          helm push "archivebox-agent-$version.tgz" "oci://$REGISTRY/charts"
