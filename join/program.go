package join

// A Program is a family of commands: a whole job, and its mapper, combiner and reducer.
type Program struct {
	Name  string // of the whole job's executable
	Self  bool   // it is the self-join
	Hooks *Hooks // set if it is a custom join
}

// SelfJoin returns the program that gives grandchildren and their grandparents.
func SelfJoin() Program { return Program{Name: "stjoin", Self: true} }

// DataJoin returns the program that joins several sources on their keys.
func DataJoin() Program { return Program{Name: "datajoin"} }

// Task returns the words that run its "map", "combine" or "reduce" task.
func (p Program) Task(name string) []string {
	if p.Hooks != nil {
		return []string{p.Name, name}
	}
	return []string{p.Name + "-" + name}
}
