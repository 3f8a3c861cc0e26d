# The harness passes HARNESS_BASE_IMAGE, if it is set, as BASE_IMAGE.
ARG BASE_IMAGE=docker.io/mambaorg/micromamba:2.3.2
FROM ${BASE_IMAGE}
USER root

ENV PATH=/opt/node/bin:$PATH
WORKDIR /opt/plugin
COPY package.json ./
RUN micromamba create --yes --root-prefix /tmp/mamba --prefix /opt/node --channel conda-forge nodejs=24 \
    && npm install --cache /tmp/npm --no-package-lock --no-audit --no-fund --ignore-scripts \
    && rm -rf /tmp/mamba /tmp/npm /root/.cache

COPY *.js ./
ENTRYPOINT ["/opt/node/bin/node", "/opt/plugin/worker.js"]
