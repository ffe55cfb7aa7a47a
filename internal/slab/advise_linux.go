package slab

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

func adviseHugePages(memory []byte) {
	misaligned := -uintptr(unsafe.Pointer(&memory[0])) % uintptr(os.Getpagesize())
	_ = unix.Madvise(memory[misaligned:], unix.MADV_HUGEPAGE) // only a hint
}
