# Start with docker/up, which also waits for the node and makes your home directory on HDFS.
name: streamjoin

services:
  node:
    image: streamjoin-node
    container_name: streamjoin-node
    hostname: node
    build:
      context: ..
      dockerfile: docker/Dockerfile
      # Taken from the environment when set there; the Dockerfile has the defaults.
      args: [GO_IMAGE, MAVEN_IMAGE, JAVA_IMAGE]
    init: true
    # On a network of Compose's own, Docker relays name lookups, and on an offline machine each
    # of Hadoop's reverse lookups then waits 10 s instead of failing at once.
    network_mode: bridge
    # The node has no authentication: whoever reaches these ports can run programs on it.
    ports:
      - 127.0.0.1:8020:8020 # namenode
      - 127.0.0.1:9866:9866 # datanode, blocks
      - 127.0.0.1:9867:9867 # datanode, calls
      - 127.0.0.1:8088:8088 # resource manager's page
    tmpfs: [/run]
    volumes: ["data:/data"]

volumes:
  data:
