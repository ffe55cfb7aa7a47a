<?xml version="1.0" encoding="UTF-8"?>
<configuration>
  <property><name>fs.defaultFS</name><value>hdfs://localhost:8020</value></property>
  <property><name>hadoop.tmp.dir</name><value>/data/${user.name}</value></property>
  <property><name>fs.trash.interval</name><value>1440</value></property>
  <!-- HDFS users have no account in the container, so there are no groups to look up. -->
  <property><name>hadoop.security.group.mapping</name><value>org.apache.hadoop.security.NullGroupsMapping</value></property>
</configuration>
