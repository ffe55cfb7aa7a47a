<?xml version="1.0" encoding="UTF-8"?>
<configuration>
  <property><name>yarn.resourcemanager.hostname</name><value>127.0.0.1</value></property>
  <property><name>yarn.resourcemanager.webapp.address</name><value>0.0.0.0:8088</value></property>
  <property><name>yarn.nodemanager.hostname</name><value>127.0.0.1</value></property>
  <property><name>yarn.nodemanager.aux-services</name><value>mapreduce_shuffle</value></property>
  <property><name>yarn.application.classpath</name><value>/opt/hadoop/conf,/opt/hadoop/lib/*</value></property>
  <property><name>yarn.resourcemanager.nodemanagers.heartbeat-interval-ms</name><value>100</value></property>
  <property><name>yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage</name><value>99</value></property>

  <property><name>yarn.nodemanager.log-dirs</name><value>/data/logs/tasks</value></property>
  <property><name>yarn.nodemanager.log.retain-seconds</name><value>604800</value></property>

  <!-- Room for a job's master and two tasks, at their stock sizes. -->
  <property><name>yarn.nodemanager.resource.memory-mb</name><value>3584</value></property>
  <property><name>yarn.scheduler.minimum-allocation-mb</name><value>256</value></property>
  <!-- Java 17 alone maps more than the limit on virtual memory. -->
  <property><name>yarn.nodemanager.vmem-check-enabled</name><value>false</value></property>
  <!-- Despite the name, only "false" kills a container over its memory: "true" leaves that to cgroups. -->
  <property><name>yarn.nodemanager.resource.memory.enforced</name><value>false</value></property>
</configuration>
