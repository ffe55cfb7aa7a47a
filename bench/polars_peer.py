"""The opening of every Polars job. peers.go appends the calls."""

import sys
import time

import polars as pl

start = time.perf_counter()


def scan(path, columns, separator, header):
    source = sys.stdin.buffer.read() if path == "/dev/stdin" else path
    schema = dict.fromkeys(columns, pl.String)
    return pl.scan_csv(source, separator=separator, has_header=header, schema=schema)


def sink(frame, path, separator, header, engine):
    frame.sink_csv(path, separator=separator, include_header=header, maintain_order=False, engine=engine)
    print(time.perf_counter() - start)


def ancestors(edges):
    """Polars has no recursive query, so climb a generation at a time. Needs no cycles."""
    edges = edges.collect().lazy()
    found = []
    pairs = edges.select(descendant="child", ancestor="parent").collect()
    while pairs.height:
        found.append(pairs.lazy().with_columns(generations=len(found) + 1))
        step = pairs.lazy().join(edges, left_on="ancestor", right_on="child")
        pairs = step.select("descendant", ancestor="parent").collect()
    return pl.concat(found).group_by("descendant", "ancestor").min()
