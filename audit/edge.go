package audit

import (
	"crypto/sha256"
	"math/bits"

	"golang.org/x/mod/sumdb/tlog"
)

// edge is the right-hand side of a Merkle tree: the roots of its perfect
// subtrees, largest first. It is all that is needed to extend the tree.
type edge struct {
	size  int64
	roots []tlog.Hash
}

// parseEdge reads what [edge.bytes] wrote for a tree of that size.
func parseEdge(size int64, b []byte) (edge, bool) {
	if size < 0 || len(b) != bits.OnesCount64(uint64(size))*tlog.HashSize {
		return edge{}, false
	}
	e := edge{size: size}
	for ; len(b) > 0; b = b[tlog.HashSize:] {
		e.roots = append(e.roots, tlog.Hash(b[:tlog.HashSize]))
	}
	return e, true
}

func (e *edge) bytes() []byte {
	b := make([]byte, 0, len(e.roots)*tlog.HashSize)
	for _, root := range e.roots {
		b = append(b, root[:]...)
	}
	return b
}

// push adds a leaf. It returns the leaf and each subtree that it completes.
func (e *edge) push(h tlog.Hash) []byte {
	completed := append([]byte(nil), h[:]...)
	for n := e.size; n&1 == 1; n >>= 1 {
		last := len(e.roots) - 1
		h = tlog.NodeHash(e.roots[last], h)
		e.roots = e.roots[:last]
		completed = append(completed, h[:]...)
	}
	e.roots = append(e.roots, h)
	e.size++
	return completed
}

func (e *edge) root() tlog.Hash {
	if len(e.roots) == 0 {
		return sha256.Sum256(nil)
	}
	h := e.roots[len(e.roots)-1]
	for i := len(e.roots) - 2; i >= 0; i-- {
		h = tlog.NodeHash(e.roots[i], h)
	}
	return h
}
