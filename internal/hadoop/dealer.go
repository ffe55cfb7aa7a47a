package hadoop

import "streamjoin/internal/task"

// A cutFunc moves a cut in a file forward to the likely start of a row.
type cutFunc func(at int64) (int64, error)

// A dealer fills splits of about one size: with small files together, and with
// large ones in ranges. It always has a split, since a mapper must run.
type dealer struct {
	size   int64
	splits [][]task.Range
	used   int64 // of the last split
}

func newDealer(size int64) *dealer { return &dealer{size: size, splits: [][]task.Range{nil}} }

// fits allows a little over the size, so that no mapper is started for a scrap.
func (d *dealer) fits(length int64) bool { return d.used+length <= d.size+d.size/8 }

// deal adds a file of the given length, whole if cut is nil.
func (d *dealer) deal(r task.Range, length int64, cut cutFunc) error {
	for {
		if d.used > 0 && !d.fits(length-r.Start) && (cut == nil || d.used >= d.size) {
			d.splits, d.used = append(d.splits, nil), 0
		}
		end := length
		if cut != nil && !d.fits(length-r.Start) {
			var err error
			if end, err = cut(r.Start + d.size - d.used); err != nil {
				return err
			}
		}
		if d.used += end - r.Start; end < length {
			r.End = end
		}
		last := &d.splits[len(d.splits)-1]
		if *last = append(*last, r); r.End == 0 {
			return nil
		}
		r.Start, r.End = r.End, 0
	}
}
