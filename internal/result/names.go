package result

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"streamjoin/internal/delimited"
	"streamjoin/internal/printable"
	"streamjoin/join"
)

// A naming names the columns of a join, and finds them by name.
type naming struct {
	tables []Table
	usual  []column
	users  map[string]join.SourceSet // of each folded name among the usual columns
}

func newNaming(tables []Table, usual []column) naming {
	n := naming{tables: tables, usual: usual, users: map[string]join.SourceSet{}}
	for _, c := range usual {
		if name, ok := n.own(c); ok {
			n.users[fold(name)] |= join.Only(c.source)
		}
	}
	return n
}

func fold(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// own returns a column's name in its source. A key column without one borrows another source's.
func (n naming) own(c column) (string, bool) {
	t := n.tables[c.source]
	if t.Header != nil {
		return t.Header[c.index], true
	}
	part := slices.Index(t.Key, c.index)
	for _, other := range n.tables {
		if part >= 0 && other.Header != nil {
			return other.Header[other.Key[part]], true
		}
	}
	return number(c.index), false
}

// qualifier returns a source's name, or its number if it has none to itself.
func (n naming) qualifier(source int) string {
	name := n.tables[source].Name
	_, notNumber := strconv.Atoi(name)
	for other, t := range n.tables {
		if name == "" || notNumber == nil || other != source && delimited.SameName(t.Name, name) {
			return number(source)
		}
	}
	return name
}

// unique returns a column's name in the result.
func (n naming) unique(c column) string {
	name, named := n.own(c)
	if named && n.users[fold(name)]&^join.Only(c.source) == 0 {
		return name
	}
	// A qualified name may itself be taken, as in the result of an earlier join.
	qualified := n.qualifier(c.source) + "." + name
	for n.users[fold(qualified)] != 0 {
		qualified = n.qualifier(c.source) + "." + qualified
	}
	return qualified
}

func (n naming) choose(wanted []string, shown join.SourceSet) ([]column, error) {
	var names []string
	for _, c := range n.usual {
		names = append(names, n.unique(c))
	}
	var columns []column
	for _, name := range wanted {
		c, err := n.find(name, names, shown)
		if err != nil {
			return nil, fmt.Errorf("--select: %w", err)
		}
		columns = append(columns, c)
	}
	return columns, nil
}

func (n naming) find(name string, names []string, shown join.SourceSet) (column, error) {
	index, notFound := delimited.FindColumn(name, names, len(names))
	if notFound == nil {
		return n.usual[index], nil
	}
	var found []column
	for source, t := range n.tables {
		for _, prefix := range []string{"", number(source) + ".", t.Name + "."} {
			if len(name) < len(prefix) || !strings.EqualFold(name[:len(prefix)], prefix) || !shown.Has(source) {
				continue
			}
			width := t.Width
			if prefix == "" {
				width = 0 // a bare number counts the result's columns
			}
			if index, err := delimited.FindColumn(name[len(prefix):], t.Header, width); err == nil && !slices.Contains(found, column{source, index}) {
				found = append(found, column{source, index})
			}
		}
	}
	switch len(found) {
	case 0:
		return column{}, notFound
	case 1:
		return found[0], nil
	}
	return column{}, fmt.Errorf("%s is in several sources; write %s or %s",
		printable.Quote(name), printable.Quote(n.unique(found[0])), printable.Quote(n.unique(found[1])))
}
