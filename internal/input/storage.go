// Package input finds a job's sources and reads them, on several threads, as
// chunks of whole rows.
package input

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"streamjoin/hdfsutil"
)

// A FileSystem holds input files. *hdfsutil.Client is one.
type FileSystem interface {
	Stat(path string) (fs.FileInfo, error)
	ReadDir(path string) ([]fs.FileInfo, error) // in name order
	Glob(pattern string) ([]string, error)
	Open(path string, offset int64) (io.ReadCloser, error)
}

// Storage reaches files by their names: local paths, and URLs.
// It is safe for concurrent use, and must be closed.
type Storage struct {
	Stdin io.Reader       // the source named "-"
	HDFS  hdfsutil.Config // for hdfs:// URLs
	Other FileSystem      // takes whole URLs of any other scheme; nil refuses them

	mu      sync.Mutex
	clients map[string]connection
}

// A connection keeps its failure too, since each attempt can take seconds.
type connection struct {
	client *hdfsutil.Client
	err    error
}

var schemePattern = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+.-]+://`)

// IsURL reports whether name has a scheme.
func IsURL(name string) bool { return schemePattern.MatchString(name) }

// Client returns the client for an hdfs:// URL, and the path on it.
func (s *Storage) Client(ctx context.Context, url string) (*hdfsutil.Client, string, error) {
	authority, path := hdfsutil.SplitURL(url)
	s.mu.Lock()
	defer s.mu.Unlock()
	c, tried := s.clients[authority]
	if !tried {
		config := s.HDFS
		if authority != "" {
			config.Namenode = authority
		}
		if s.clients == nil {
			s.clients = map[string]connection{}
		}
		c.client, c.err = hdfsutil.Connect(ctx, config)
		s.clients[authority] = c
	}
	return c.client, path, c.err
}

// Open reads a file's own bytes from offset.
func (s *Storage) Open(ctx context.Context, name string, offset int64) (io.ReadCloser, error) {
	files, _, path, err := s.locate(ctx, name)
	if err != nil {
		return nil, err
	}
	return files.Open(path, offset)
}

// Stat describes a file or a directory.
func (s *Storage) Stat(ctx context.Context, name string) (fs.FileInfo, error) {
	files, _, path, err := s.locate(ctx, name)
	if err != nil {
		return nil, err
	}
	return files.Stat(path)
}

// Close ends the storage's connections.
func (s *Storage) Close() {
	for _, c := range s.clients {
		if c.err == nil {
			_ = c.client.Close() // whatever was written has been committed or aborted
		}
	}
}

// locate returns the file system of a name, and splits the name into the path
// there and what comes before it.
func (s *Storage) locate(ctx context.Context, name string) (files FileSystem, prefix, path string, err error) {
	switch {
	case !IsURL(name):
		return localFiles{}, "", name, nil
	case hdfsutil.IsURL(name):
		client, path, err := s.Client(ctx, name)
		if err != nil && s.Other != nil && !errors.Is(err, context.Canceled) {
			return s.Other, "", name, nil
		}
		authority, _ := hdfsutil.SplitURL(name)
		return client, "hdfs://" + authority, path, err
	case s.Other == nil:
		return nil, "", "", fmt.Errorf("%s: only local and hdfs:// paths can be read here; --hadoop passes other schemes to Hadoop", name)
	}
	return s.Other, "", name, nil
}

type localFiles struct{}

func (localFiles) Stat(path string) (fs.FileInfo, error) { return os.Stat(path) }

func (localFiles) Glob(pattern string) ([]string, error) {
	return doublestar.FilepathGlob(pattern, doublestar.WithFailOnIOErrors())
}

func (localFiles) ReadDir(path string) ([]fs.FileInfo, error) {
	entries, err := os.ReadDir(path)
	var infos []fs.FileInfo
	for _, entry := range entries {
		if hdfsutil.IsHidden(entry.Name()) {
			continue
		}
		info, err := os.Stat(filepath.Join(path, entry.Name())) // follows links
		if err != nil {
			return nil, err
		}
		infos = append(infos, info)
	}
	return infos, err
}

func (localFiles) Open(path string, offset int64) (io.ReadCloser, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if offset > 0 {
		if _, err := f.Seek(offset, io.SeekStart); err != nil {
			return nil, errors.Join(err, f.Close())
		}
	}
	return f, nil
}
