package delimited

import (
	"fmt"
	"slices"
	"strconv"

	"streamjoin/internal/printable"
)

// maxListed is how many column names a message lists.
const maxListed = 60

// Names returns those of columns that are names and not numbers.
func Names(columns []string) []string {
	return slices.DeleteFunc(slices.Clone(columns), func(column string) bool {
		_, err := strconv.Atoi(column)
		return err == nil
	})
}

// FindColumn returns the index of a column given by name, or by number from 1.
// A name matches regardless of case and surrounding spaces if only one does.
func FindColumn(column string, header []string, width int) (int, error) {
	number, err := strconv.Atoi(column)
	if err == nil && 1 <= number && number <= width {
		return number - 1, nil
	}
	for _, same := range []func(a, b string) bool{func(a, b string) bool { return a == b }, SameName} {
		var found []int
		for i, name := range header {
			if same(name, column) {
				found = append(found, i)
			}
		}
		if len(found) == 1 {
			return found[0], nil
		} else if len(found) > 1 {
			return 0, fmt.Errorf("columns %d and %d are both named %s; give the number instead", found[0]+1, found[1]+1, printable.Quote(column))
		}
	}
	if err == nil && number < 1 {
		return 0, fmt.Errorf("there is no column %d: columns are numbered from 1", number)
	}
	if err == nil {
		return 0, fmt.Errorf("there is no column %d: rows have %d; if that is too few, name the delimiter with -d", number, width)
	}
	if header == nil {
		return 0, fmt.Errorf("there is no header in which to find the column %s; give its number instead", printable.Quote(column))
	}
	return 0, fmt.Errorf("there is no column %s; the columns are %s", printable.Quote(column), listNames(header))
}

// listNames returns column names for a message.
func listNames(names []string) string {
	if len(names) > maxListed {
		return fmt.Sprintf("%s, and %d more", printable.QuoteAll(names[:maxListed]), len(names)-maxListed)
	}
	return printable.QuoteAll(names)
}
