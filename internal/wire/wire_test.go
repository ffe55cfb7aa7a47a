package wire

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamjoin/internal/result"
	"streamjoin/join"
)

type row struct{ key, written, value string }

type collector []row

func (c *collector) Write(b *join.Batch) error {
	for i := range b.Rows {
		*c = append(*c, row{string(b.Key(i)), string(b.Written(i)), string(b.Value(i))})
	}
	return nil
}

func encode(t testing.TB, packed bool, rows ...row) string {
	t.Helper()
	var out strings.Builder
	e := NewPlain(&out)
	if packed {
		e = NewPacked(&out, 1, 0, 1)
	}
	var b join.Batch
	for _, r := range rows {
		b.Add([]byte(r.key), []byte(r.written), []byte(r.value))
	}
	e.Tags = []string{"1"}
	require.NoError(t, e.Write(&b))
	require.NoError(t, e.Flush())
	return out.String()
}

func decode(lines string) (rows collector, err error) {
	d := NewDecoder(strings.NewReader(lines))
	for err == nil && d.Next() {
		switch d.Kind {
		case IsPreface:
			_, err = d.Preface()
		case Packed:
			_, err = d.Bucket()
			fallthrough
		default:
			err = cmp.Or(err, d.Rows(&rows))
		}
	}
	err = cmp.Or(err, d.Err(), d.Flush(&rows))
	return rows, err
}

func TestPlainLines(t *testing.T) {
	assert.Equal(t, "Lucy\t1+Tom\na\\tb\t=A\\tB\t1+\\\\\\r\\n\n", encode(t, false, row{"Lucy", "", "Tom"}, row{"a\tb", "A\tB", "\\\r\n"}))
}

func TestMergerJoinsNeighboursOfOneKey(t *testing.T) {
	packed := encode(t, true, row{"k", "", "v"})
	lines := NewLines(strings.NewReader("a\t1+x\na\t1+y\na\t=A\t2+z\nb\t2+w\n" + packed + packed))
	var out strings.Builder
	m := NewMerger(&out)
	for lines.Next() {
		require.NoError(t, m.Add(lines))
	}
	require.NoError(t, m.Flush())
	assert.Equal(t, "a\t1+x\t+y\t=A\t2+z\nb\t2+w\n"+packed+packed, out.String())
}

func TestDamagedLines(t *testing.T) {
	for _, line := range []string{
		"", "no tab", "k\t", "k\tvalue", "k\t+v", "k\t0+v", "k\t65+v", "k\t100+v", "k\t1+v\t", "k\t=K", `k\x` + "\t1+v", "k\t1+v\\",
		"k\t1+v\t/name+v", "AAA\t*2 00000000 1 ", "AAA\t*1 00000000 1 !!kv", "!AAA\t#2 ", "!AAA\t#1 tag=1",
	} {
		_, err := decode("k\t1+fine\n" + line + "\n")
		assert.ErrorContains(t, err, "line 2", "%q", line)
	}
}

func TestEveryChangeToAPackedBodyIsNoticed(t *testing.T) {
	line := encode(t, true, row{"key", "", "value"}, row{"k", "K", "\n"})
	for at := len("AAA\t"); at < len(line)-1; at++ {
		for _, damaged := range []string{line[:at], line[:at] + line[at+1:], line[:at] + "~" + line[at+1:]} {
			_, err := decode(damaged)
			require.Error(t, err, "%q", damaged)
		}
	}
}

func TestPrefaceRoundTrip(t *testing.T) {
	want := &Preface{
		Table: result.Table{Name: "a b", Width: 3, Header: []string{"", "x\t&\n", "\xff"}, Key: []int{2, 0}},
		Join:  "datajoin", Tag: NameTag("a+b c"), File: "/in/a%b", Input: 1, Sources: 2, Delimiter: 1, Unquoted: true, Matching: "--ignore-case",
	}
	got, err := decodePreface(want.encode())
	require.NoError(t, err)
	assert.Equal(t, want, got)
}

func TestBucketsSpreadEvenlyOverReducers(t *testing.T) {
	for _, reducers := range []int{1, 2, 3, 31, 62, 961, 1500} {
		for prefix, keys := range map[string]int{"": Buckets(reducers), "!": reducers} {
			loads := make([]int, reducers)
			for n := range keys {
				hash := int32(1)
				for _, c := range appendBucket([]byte(prefix), n) {
					hash = 31*hash + int32(c)
				}
				loads[int(hash&0x7fffffff)%reducers]++
			}
			assert.Equal(t, slices.Min(loads), slices.Max(loads), "%d reducers", reducers)
		}
	}
}

// FuzzDecoder takes its text as lines, as a packed line's page, and as a row to send.
func FuzzDecoder(f *testing.F) {
	f.Add("Lucy\t1+Tom\t+Jim\t=LUCY\t2+a\\tb\n", uint8(4))
	f.Add("!AAA\t#1 "+(&Preface{Tag: "1", Table: result.Table{Key: []int{0}}}).encode(), uint8(0))
	f.Add(encode(f, true, row{"k", "K", "v\x10\r\n"}), uint8(9))
	f.Add("!!kv\xff\x01\x01\x01kKv", uint8(2))
	f.Fuzz(func(t *testing.T, text string, cut uint8) {
		body := packedEscaping.escape([]byte("1 "), []byte(text))
		for _, lines := range []string{text, "AAA\t" + packedMark + string(appendChecksum(nil, body)) + " " + string(body)} {
			if _, err := decode(lines); err != nil {
				require.ErrorContains(t, err, "is not a shuffle line")
			}
		}
		at := min(int(cut), len(text))
		sent := collector{{text[:at], "", text[at:]}, {text, text[at:], text[:at]}}
		for _, packed := range []bool{false, true} {
			lines := encode(t, packed, sent...)
			require.NotContains(t, lines, "\r")
			got, err := decode(lines)
			require.NoError(t, err)
			require.Equal(t, sent, got)
		}
	})
}
