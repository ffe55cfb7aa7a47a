// Package wire encodes the lines that travel from mapper to reducer. They last
// for one job only. Every line is a key, a TAB, a body and LF; the body's first
// byte tells which of three kinds it is.
//
// A plain line holds rows of one key, readably:
//
//	Lucy TAB 1+Tom
//
// The body is items parted by TAB. An item is a tag, "+" and a value. The tag
// is a source's number, or "/" and a percent-encoded name when the reducer is
// to number the sources. Without a tag, an item has that of the one before,
// which is how a combiner merges lines. An item "=" gives the next item's key
// as it was written, where that is not the key it matches by. Backslash, TAB,
// CR and LF become \\, \t, \r and \n, because Hadoop ends a record at CR too.
//
// A packed line holds many rows whose keys hash to one bucket, because Hadoop's
// cost is per record:
//
//	ABC TAB *1 SP checksum SP tag SP page
//
// The key is the bucket in three base-31 digits, "A" to "_". Hadoop's
// partitioner hashes with powers of 31, so consecutive buckets go to
// consecutive reducers, whatever their number. 1 is the format's version, the
// checksum is 8 hex digits over the rest of the line, and package pack
// describes the page. In it, LF, CR and DLE become DLE and then "n", "r" or "d".
//
// A preface tells a reducer what a mapper read:
//
//	!AAA TAB #1 SP query
//
// where the query is URL-encoded. "!" sorts before every bucket, and a mapper
// sends one such key to each reducer.
package wire
