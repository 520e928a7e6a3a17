# Any Debian-like image with Python 3.11 or later and its venv module will do.
ARG BASE=docker.io/library/python:3.11-slim-bookworm

FROM ${BASE} AS build
WORKDIR /source
COPY requirements/runtime.lock ./
RUN python3 -m venv /opt/amq-exporter \
    && /opt/amq-exporter/bin/pip install --no-cache-dir --require-hashes --only-binary :all: \
        -r runtime.lock
COPY pyproject.toml README.md LICENSE ./
COPY amq_exporter amq_exporter
# What `amq-exporter assets` writes.
COPY alerts alerts
COPY docs docs
COPY examples examples
COPY grafana grafana
RUN /opt/amq-exporter/bin/pip install --no-cache-dir --no-deps . \
    && /opt/amq-exporter/bin/pip uninstall --yes pip setuptools

FROM ${BASE} AS plugin
RUN apt-get update && apt-get install --yes --no-install-recommends default-jdk-headless
COPY plugin /source/plugin
RUN python3 /source/plugin/build.py /jars

FROM ${BASE}
LABEL org.opencontainers.image.title="amq-exporter" \
      org.opencontainers.image.description="Prometheus exporter for Apache ActiveMQ" \
      org.opencontainers.image.licenses="Apache-2.0"
COPY --from=build /opt/amq-exporter /opt/amq-exporter
COPY --from=plugin /jars/ /opt/amq-exporter/
ENV PATH=/opt/amq-exporter/bin:/usr/local/bin:/usr/bin:/bin \
    PYTHONUNBUFFERED=1
# A number, so that Kubernetes can verify runAsNonRoot.
USER 65532:65532
EXPOSE 19161
ENTRYPOINT ["amq-exporter"]
