// Package hdfsutil stages files on HDFS and fetches them, without Java.
//
// A [Client] borrows the verbs of package os and returns [*fs.PathError], so
// checks such as errors.Is(err, fs.ErrNotExist) work. Its methods take paths,
// not URLs: see [SplitURL]. A relative path starts at the user's home directory.
//
// It adds to github.com/colinmarc/hdfs what a tool that handles other people's
// data needs: time limits, cancellation, retries, concurrent use, files that
// appear only when complete, and the trash. It never calls that library's
// ReadAt, or its Seek on a reader that has delivered data, since in v2.9.0 both
// can return the wrong bytes.
package hdfsutil
