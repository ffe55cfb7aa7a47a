package join

import "math/bits"

// MaxSources is the most sources that one join can have.
const MaxSources = 64

// A SourceSet has bit i set for source i.
type SourceSet uint64

// Only returns the set of one source.
func Only(source int) SourceSet { return 1 << source }

// Has reports whether source is in the set.
func (s SourceSet) Has(source int) bool { return source >= 0 && s&Only(source) != 0 }

// Len returns the number of sources in the set.
func (s SourceSet) Len() int { return bits.OnesCount64(uint64(s)) }

// A Kind is a rule on which sources must have a key for it to give results.
type Kind uint8

// The kinds of join.
const (
	Inner   Kind = iota // every source
	Left                // the first source
	Right               // the last source
	Full                // any source
	Semi                // every source; only the first one's rows are shown
	Anti                // the first source alone
	AtLeast             // any Spec.MinSources of them
	Minimum             // one source; each key gives its row whose value is the least number
)

func (k Kind) String() string {
	return [...]string{"inner", "left", "right", "full", "semi", "anti", "min-sources", "minimum"}[k]
}

// A Spec says what a join keeps and checks.
type Spec struct {
	Sources    int
	Kind       Kind
	MinSources int       // for AtLeast
	Unique     SourceSet // sources that must not repeat a key
}

// Keeps reports whether a key that is present in these sources gives results.
func (s *Spec) Keeps(present SourceSet) bool {
	switch s.Kind {
	case Inner, Semi:
		return present == s.all()
	case Left:
		return present.Has(0)
	case Right:
		return present.Has(s.Sources - 1)
	case Anti:
		return present == Only(0)
	case AtLeast:
		return present.Len() >= s.MinSources
	default:
		return present != 0
	}
}

// Shown returns the sources whose rows appear in results. Of the others only
// the keys count.
func (s *Spec) Shown() SourceSet {
	if s.Kind == Semi || s.Kind == Anti {
		return Only(0)
	}
	return s.all()
}

// NeedsAll returns the sources that a table must hold rather than stream,
// because the join compares their rows with each other.
func (s *Spec) NeedsAll() SourceSet {
	if s.Kind == Minimum {
		return s.all()
	}
	return s.Unique
}

// Held returns the number of sources in a table past which this one streams.
func (s *Spec) Held(streamed int) int {
	if streamed == NoSource {
		return s.Sources
	}
	return s.Sources - 1
}

// Follows reports whether every result shows a row of this source. Its rows can
// then be joined in parts, each with all of the other sources' rows.
func (s *Spec) Follows(source int) bool {
	return s.Shown().Has(source) && !s.NeedsAll().Has(source) && !s.Keeps(s.all()&^Only(source))
}

// matches reports whether rows with such a key count as matched: they found
// the partners that this kind of join looks for.
func (s *Spec) matches(present SourceSet) bool {
	several := present&(present-1) != 0
	return several && (s.Keeps(present) || s.Kind == Anti && present.Has(0))
}

func (s *Spec) all() SourceSet { return ^SourceSet(0) >> (MaxSources - s.Sources) }
