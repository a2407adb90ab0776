# The tests' HDFS and YARN, with all that the tests need. See docs/testing.md.
FROM golang:1.26-bookworm

# Debian keeps only the newest build of a package, so a pinned version would soon be gone.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends curl maven openjdk-17-jdk-headless procps python3 python3-venv \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 hadoop \
    && install -d -o hadoop /gochild
USER 1000
WORKDIR /gochild
ENV CGO_ENABLED=0 GOCHILD_CLUSTER=/home/hadoop/cluster CLUSTER_PORT=22000
ENV PATH=$GOCHILD_CLUSTER/bin:/gochild/bin:$PATH

# The downloads come first, so that a change of the code does not repeat them.
COPY --chown=hadoop scripts/cluster scripts/
COPY --chown=hadoop scripts/hadoop scripts/hadoop/
COPY --chown=hadoop go.mod go.sum ./
RUN scripts/cluster jars && go mod download

COPY --chown=hadoop . .
RUN go build -o bin/ ./cmd/gochild
ENV HADOOP_CONF_DIR=$GOCHILD_CLUSTER/conf

HEALTHCHECK --interval=5s --timeout=10s --start-period=5m CMD ["docker/health"]
CMD ["docker/serve"]
