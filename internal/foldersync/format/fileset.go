package format

import (
	"iter"
	"slices"
)

// A FileSet is a set of files: for each writer, sorted and separate runs of
// numbers, both ends included. The end of a writer's last run is its chain's head.
type FileSet map[string][][2]int

// Has reports whether the file is in the set.
func (s FileSet) Has(id FileID) bool {
	return slices.ContainsFunc(s[id.Writer], func(run [2]int) bool { return run[0] <= id.Number && id.Number <= run[1] })
}

// Add puts one file in the set.
func (s *FileSet) Add(id FileID) { s.addRun(id.Writer, [2]int{id.Number, id.Number}) }

// AddThrough puts a file in the set with all that come before it in its chain.
func (s *FileSet) AddThrough(id FileID) { s.addRun(id.Writer, [2]int{1, id.Number}) }

// AddAll puts the files of another set in this one.
func (s *FileSet) AddAll(other FileSet) {
	for writer, runs := range other {
		for _, run := range runs {
			s.addRun(writer, run)
		}
	}
}

func (s *FileSet) addRun(writer string, added [2]int) {
	if *s == nil {
		*s = FileSet{}
	}
	var before, after [][2]int
	for _, run := range (*s)[writer] {
		switch {
		case run[1]+1 < added[0]:
			before = append(before, run)
		case added[1]+1 < run[0]:
			after = append(after, run)
		default:
			added = [2]int{min(run[0], added[0]), max(run[1], added[1])}
		}
	}
	(*s)[writer] = append(append(before, added), after...)
}

// All yields each file of the set.
func (s FileSet) All() iter.Seq[FileID] {
	return func(yield func(FileID) bool) {
		for writer, runs := range s {
			for _, run := range runs {
				for n := run[0]; n <= run[1]; n++ {
					if !yield(FileID{writer, n}) {
						return
					}
				}
			}
		}
	}
}

// Without returns the files of this set that are not in the other.
func (s FileSet) Without(other FileSet) FileSet {
	var rest FileSet
	for id := range s.All() {
		if !other.Has(id) {
			rest.Add(id)
		}
	}
	return rest
}
