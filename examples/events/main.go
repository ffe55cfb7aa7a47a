// Events joins purchases, from a log in JSON Lines, to a CSV of users. The key
// is computed: addresses match whatever their letter case and any "+label".
// Purchases by strangers are kept, which makes it an outer join.
package main

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"os"
	"path"
	"regexp"
	"strings"

	"streamjoin"
)

const events, users = "events", "users"

type event struct {
	Type   string      `json:"type,omitempty"`
	Email  string      `json:"email"`
	Amount json.Number `json:"amount"`
	Name   string      `json:"name,omitempty"`
}

func main() {
	os.Exit(streamjoin.Main(streamjoin.Hooks{Tag: tag, Record: record, Key: key, Combine: combine}))
}

func tag(file string) string {
	if path.Ext(file) == ".jsonl" {
		return events
	}
	return users
}

// record keeps purchases and users, both as JSON.
func record(tag string, line []byte) ([]byte, error) {
	var e event
	if tag == events {
		if err := json.Unmarshal(line, &e); err != nil || e.Type != "purchase" {
			return nil, err
		}
		return line, nil
	}
	r := csv.NewReader(bytes.NewReader(line))
	r.FieldsPerRecord = 2
	fields, err := r.Read()
	if err != nil || fields[0] == "email" {
		return nil, err
	}
	return json.Marshal(event{Email: fields[0], Name: fields[1]})
}

var label = regexp.MustCompile(`\+[^@]*`)

func key(_ string, record []byte) ([]byte, error) {
	var e event
	err := json.Unmarshal(record, &e)
	return []byte(label.ReplaceAllString(strings.ToLower(e.Email), "")), err
}

func combine(_ []byte, tuple *streamjoin.Tuple) ([]byte, error) {
	if tuple.Tags[0] != events {
		return nil, nil // a user who bought nothing
	}
	var purchase, user event
	for i, into := range []*event{&purchase, &user}[:len(tuple.Records)] {
		if err := json.Unmarshal(tuple.Records[i], into); err != nil {
			return nil, err
		}
	}
	return json.Marshal(event{Email: string(tuple.Key), Amount: purchase.Amount, Name: user.Name})
}
