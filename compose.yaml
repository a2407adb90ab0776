# HDFS and YARN on this machine's loopback, with sample data. See docs/testing.md.
services:
  hadoop:
    build:
      context: .
      dockerfile: docker/Dockerfile
    # Hadoop's daemons hand clients addresses with ports of their own choosing, which cannot be
    # published. So they share the host's network, and scripts/cluster binds each to 127.0.0.1.
    network_mode: host
    init: true
    environment:
      CLUSTER_PORT: ${CLUSTER_PORT:-22000}
