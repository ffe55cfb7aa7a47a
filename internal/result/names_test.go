package result

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func table(name string, header ...string) Table {
	return Table{Name: name, Width: len(header), Header: header, Key: []int{0}}
}

func TestColumnNames(t *testing.T) {
	people, towns := table("people", "id", "name"), table("towns", "id", "Name", "size")
	for name, c := range map[string]struct {
		tables         []Table
		selected, want []string
	}{
		"clashing":          {[]Table{people, towns}, nil, []string{"id", "people.name", "towns.Name", "size"}},
		"one file twice":    {[]Table{people, people}, nil, []string{"id", "1.name", "2.name"}},
		"without a header":  {[]Table{{Width: 2, Key: []int{1}}, people}, nil, []string{"1.1", "id", "name"}},
		"an earlier result": {[]Table{table("old", "id", "name", "people.name"), people}, nil, []string{"id", "old.name", "people.name", "people.people.name"}},
		"selected":          {[]Table{people, towns}, []string{"SIZE", "2.name", "1"}, []string{"size", "towns.Name", "id"}},
	} {
		plan, err := New(c.tables, Options{Shown: 0b11, Select: c.selected})
		require.NoError(t, err, name)
		assert.Equal(t, c.want, plan.Names, name)
	}
	_, err := New([]Table{people, towns}, Options{Shown: 0b11, Select: []string{"name"}})
	require.ErrorContains(t, err, `write "people.name" or "towns.Name"`)
}
