package wire

import (
	"errors"
	"net/url"
	"strconv"
	"strings"

	"streamjoin/internal/delimited"
	"streamjoin/internal/result"
)

// A Preface says what one mapper read.
type Preface struct {
	result.Table
	Join      string // the family of commands, such as "stjoin"
	Tag       string
	File      string
	Input     int // which argument or -input the file is, from 0
	Sources   int // in the job; 0 if the mapper cannot know
	Delimiter delimited.Delimiter
	Unquoted  bool
	Matching  string // the rules that change keys, as flags
}

func (p *Preface) encode() string {
	query := url.Values{
		"join": {p.Join}, "tag": {p.Tag}, "file": {p.File}, "name": {p.Name}, "header": p.Header,
		"input": {strconv.Itoa(p.Input)}, "sources": {strconv.Itoa(p.Sources)}, "width": {strconv.Itoa(p.Width)},
		"delimiter": {strconv.Itoa(int(p.Delimiter))}, "unquoted": {strconv.FormatBool(p.Unquoted)}, "matching": {p.Matching},
	}
	for _, column := range p.Key {
		query.Add("key", strconv.Itoa(column))
	}
	return query.Encode()
}

func decodePreface(text string) (*Preface, error) {
	query, err := url.ParseQuery(text)
	number := func(text string, limit int) int {
		n, notNumber := strconv.Atoi(text)
		if notNumber != nil || n < 0 || n > limit {
			err = errors.New("a number is missing")
		}
		return n
	}
	const maxWidth = delimited.MaxRow
	p := &Preface{
		Table: result.Table{Name: query.Get("name"), Width: number(query.Get("width"), maxWidth), Header: query["header"]},
		Join:  query.Get("join"), Tag: query.Get("tag"), File: query.Get("file"), Matching: query.Get("matching"),
		Input: number(query.Get("input"), maxWidth), Sources: number(query.Get("sources"), maxWidth), Unquoted: query.Get("unquoted") == "true",
		Delimiter: delimited.Delimiter(number(query.Get("delimiter"), 127)),
	}
	lastColumn := p.Width - 1
	if p.Width == 0 {
		lastColumn = maxWidth
	}
	for _, column := range query["key"] {
		p.Key = append(p.Key, number(column, lastColumn))
	}
	if err != nil || len(p.Key) == 0 || p.Header != nil && len(p.Header) != p.Width {
		return nil, errors.New("its account of a source is incomplete")
	}
	return p, nil
}

// NumberTag returns the tag of a source, counted from 0.
func NumberTag(source int) string { return strconv.Itoa(source + 1) }

// NameTag returns the tag of a source that is known by name alone.
func NameTag(name string) string { return "/" + strings.ReplaceAll(url.QueryEscape(name), "+", "%20") }

// TagName returns the name in a NameTag.
func TagName(tag string) (name string, ok bool) {
	escaped, ok := strings.CutPrefix(tag, "/")
	name, err := url.QueryUnescape(escaped)
	return name, ok && err == nil
}

// HoldsWholeRows reports whether values with this tag keep their key columns:
// those of the first source do, and of any that may turn out to be first.
func HoldsWholeRows(tag string) bool { return tag == NumberTag(0) || strings.HasPrefix(tag, "/") }

// ValueDelimiter returns what parts the fields of a source's values.
func ValueDelimiter(source delimited.Delimiter) delimited.Delimiter { return source.Or(delimited.Tab) }
