// Package clustertests tests the joins on the Hadoop node in docker/:
//
//	docker/up
//	STREAMJOIN_CLUSTER=1 go test -count=1 -parallel 4 ./clustertests
//
// Most jobs run in Hadoop's local job runner, which has the same streaming, sort
// and partition code and uses HDFS too, but takes a fifth of the time.
// STREAMJOIN_CLUSTER_YARN=1 moves them all to YARN, which needs -timeout 1h.
// STREAMJOIN_DATA names the directory that holds wordnet and ourairports.
package clustertests
