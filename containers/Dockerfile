# The image of any plugin that has an environment.yml. The base needs micromamba, a shell and CA certificates.
ARG BASE_IMAGE=mambaorg/micromamba:2.3.2
FROM ${BASE_IMAGE}
USER root

COPY finish_environment.py /opt/build/
COPY environment /opt/build/environment
RUN micromamba create --yes --root-prefix /tmp/mamba --prefix /opt/environment \
        --file /opt/build/environment/environment.yml \
    && /opt/environment/bin/python -I /opt/build/finish_environment.py /opt/build/environment \
    && rm -rf /tmp/mamba /root/.cache

COPY sdk /opt/sdk
COPY plugin /opt/plugin
ENV PATH=/opt/environment/bin:/usr/bin:/bin CONDA_PREFIX=/opt/environment PYTHONPATH=/opt/sdk
WORKDIR /tmp
ENTRYPOINT ["/opt/environment/bin/python", "-m", "harness_worker", "/opt/plugin"]
