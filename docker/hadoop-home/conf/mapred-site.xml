<?xml version="1.0" encoding="UTF-8"?>
<configuration>
  <property><name>mapreduce.framework.name</name><value>yarn</value></property>
  <property><name>mapreduce.application.classpath</name><value>/opt/hadoop/conf,/opt/hadoop/lib/*</value></property>
  <property><name>mapreduce.client.submit.file.replication</name><value>1</value></property>

  <!-- The history server answers for a job, its counters included, once its master has gone. -->
  <property><name>mapreduce.jobhistory.address</name><value>127.0.0.1:10020</value></property>
  <property><name>mapreduce.jobhistory.intermediate-done-dir</name><value>/history/new</value></property>
  <property><name>mapreduce.jobhistory.done-dir</name><value>/history/done</value></property>

  <!-- The stock intervals suit long jobs, and would be most of a small one's time. -->
  <property><name>mapreduce.client.completion.pollinterval</name><value>200</value></property>
  <property><name>mapreduce.client.progressmonitor.pollinterval</name><value>200</value></property>
  <property><name>yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms</name><value>100</value></property>
</configuration>
