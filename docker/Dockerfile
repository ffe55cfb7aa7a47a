# Single-node HDFS and YARN with streamjoin's executables. The context is the repository's root.
ARG GO_IMAGE=golang:1.26
ARG MAVEN_IMAGE=maven:3.9-eclipse-temurin-17
ARG JAVA_IMAGE=eclipse-temurin:17-jre

FROM ${MAVEN_IMAGE} AS jars
COPY docker/pom.xml /src/
RUN mvn --batch-mode --quiet --file /src/pom.xml dependency:copy-dependencies \
      -DincludeScope=runtime -DoutputDirectory=/jars

FROM ${GO_IMAGE} AS modules
ENV CGO_ENABLED=0
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download

# The list of imported packages seldom changes, so the layer that compiles them outlives most
# edits. A cache mount would be simpler, but not every builder has those.
FROM modules AS imports
COPY . .
RUN go list -deps -f '{{if or .Standard (not .Module.Main)}}{{.ImportPath}}{{end}}' ./cmd/... >/imports \
 && sort -o /imports /imports

FROM modules AS executables
COPY --from=imports /imports /imports
RUN xargs go build </imports
COPY . .
RUN go build -o /out/ ./cmd/... && test -x /out/stjoin-map

FROM ${JAVA_IMAGE}
ENV HADOOP_HOME=/opt/hadoop HADOOP_CONF_DIR=/opt/hadoop/conf LANG=C.UTF-8
ENV PATH=/opt/hadoop/bin:$PATH
RUN command -v pkill || { apt-get update && apt-get install -y --no-install-recommends procps; }
# As on a real cluster, tasks run as "yarn", which HDFS gives no special rights.
# The HDFS jar lacks its web pages, but its daemons insist on the folders.
RUN useradd --system hdfs && useradd --system yarn \
 && install -d -m 1777 /data /data/logs \
 && for app in hdfs datanode static; do mkdir -p /opt/hadoop/share/webapps/$app; done
COPY --from=jars /jars /opt/hadoop/lib
WORKDIR /streamjoin
RUN ln -s /opt/hadoop/lib/hadoop-streaming-*.jar hadoop-streaming.jar \
 && ln -s /opt/hadoop/lib/hadoop-datajoin-*.jar hadoop-datajoin.jar
COPY docker/hadoop-home /opt/hadoop
# A checkout made under a strict umask would hide the settings from the daemons' users.
RUN chmod -R a+rX /opt/hadoop/bin /opt/hadoop/conf /opt/hadoop/share
COPY --from=executables /out /usr/local/bin
CMD ["start-node"]
