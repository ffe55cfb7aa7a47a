//go:build !linux

package cli

func widenPipes() {}
