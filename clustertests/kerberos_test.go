package clustertests

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"streamjoin/internal/kerberostest"
)

// The jobs are broadcast joins, since that cluster cannot shuffle.
func TestClusterKerberos(t *testing.T) {
	t.Parallel()
	cluster := kerberostest.Start(t, nil)
	u := &user{t: t, dir: cluster.Dir, env: []string{
		"HADOOP_NAMENODE=", "HADOOP_CONF_DIR=" + cluster.ConfDir, "KRB5_CONFIG=" + cluster.Krb5Conf, "KRB5CCNAME=FILE:" + cluster.TicketCache,
	}}
	hadoop := func(args ...string) run {
		return u.local(datajoin, append(args, "--hadoop", "--hadoop-bin", cluster.Launcher, "--report=report.json")...)
	}
	a, b, out := u.write("a.csv", "1,a\n2,b\n"), u.write("b.csv", "1,x\n"), "hdfs:///user/"+cluster.User+"/out"

	u.must(hadoop(a, b, "-o", out))
	assert.Equal(t, "pipes", u.report().IO)
	u.fails(hadoop(out, b, direct), "tasks have no Kerberos ticket")

	u.env = append(u.env, "KRB5CCNAME=FILE:"+cluster.Dir+"/missing")
	u.fails(hadoop(a, b), "run kinit")
	u.fails(hadoop(a, b, "--keytab", cluster.Keytab, "--principal", "stranger"), "holds no key for stranger")
	assert.Equal(t, "1,a,x,x\n", u.must(hadoop(out, b, "--keytab", "user.keytab")).stdout)
	assert.Equal(t, "pipes", u.report().IO)
	assert.Regexp(t, `\A[^\n]*/out\n\z`, u.must(u.local("./cmd/hdfsutil", "ls", "-C", "--keytab", cluster.Keytab)).stdout, "nothing staged is left")
}
