# The image of any plugin that has an environment.yml. The base needs micromamba, a shell and CA certificates.
ARG BASE_IMAGE=docker.io/mambaorg/micromamba:2.3.2
FROM ${BASE_IMAGE}
USER root

# authorities.pem is a copy of the user's SSL_CERT_FILE, or empty.
COPY finish_environment.py authorities.pem /opt/build/
COPY environment /opt/build/environment
RUN if [ -s /opt/build/authorities.pem ]; then \
        export SSL_CERT_FILE=/opt/build/authorities.pem MAMBA_SSL_VERIFY=/opt/build/authorities.pem; fi \
    && micromamba create --yes --root-prefix /tmp/mamba --prefix /opt/environment \
        --file /opt/build/environment/environment.yml \
    && /opt/environment/bin/python -I /opt/build/finish_environment.py /opt/build/environment \
    && rm -rf /tmp/mamba /root/.cache

COPY sdk /opt/sdk
COPY plugin /opt/plugin
LABEL omics-harness.environment=/opt/environment
ENV PATH=/opt/environment/bin:/usr/bin:/bin CONDA_PREFIX=/opt/environment PYTHONPATH=/opt/sdk
WORKDIR /tmp
ENTRYPOINT ["/opt/environment/bin/python", "-m", "harness_worker", "/opt/plugin"]
