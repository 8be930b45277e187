"""Derivatives in memory: each read is linked to the writes that may reach it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from pydatalog_ir.imperative.aliasing import MAY_COINCIDE
from pydatalog_ir.imperative.ir import Node, Op
from pydatalog_ir.imperative.objects import Cell, Frame
from pydatalog_ir.imperative.overwrites import Overwrites
from pydatalog_ir.imperative.reaching import Track


class CellPort(NamedTuple):
    """What `cell` holds on the way "in" to its function, or is left with on the way "out"."""

    way: str
    cell: Cell


def link_memory(overwrites: Overwrites, frame: Frame) -> None:
    aliasing, program, graph = overwrites.aliasing, overwrites.program, frame.code.flows.derivative
    tracks = {cell: _writes([cell]) for cell in frame.cells() if cell.writes}
    for cell, track in tracks.items():
        track.kills = overwrites.replacing(cell)
        allocation = cell.owner.allocation
        if allocation and not allocation.calls and cell.owner in aliasing.singular:
            track.kills.add(allocation.op)
    pooled = [c for c in tracks if frame in aliasing.pooled and c.owner in aliasing.foreign]
    kinds = {cell.owner.kind for cell in pooled}
    pools = {kind: _writes(cell for cell in pooled if cell.owner.kind == kind) for kind in kinds}

    for cell in frame.cells():
        seen = [tracks[written] for written in aliasing.sees[cell]]
        if len(seen) > program.bounds["cells"]:
            program.past_bounds.add((frame.function.name, "cells"))
            graph.connect((node for track in seen for node in track.everything()), [cell.view])
            graph.connect([cell.view], [read.node for read in cell.reads])
            seen = []
        if cell.owner in aliasing.foreign:
            seen += (pools[kind] for kind in kinds if {kind, cell.owner.kind} in MAY_COINCIDE)
        for track in seen:
            for read in cell.reads:
                track.uses[read.op].add(read.node)
        if cell.owner.external:
            intact = overwrites.intact(cell, {read.op for read in cell.reads})
            graph.connect([CellPort("in", cell)], [r.node for r in cell.reads if r.op in intact])

    ends_anywhere = frame in overwrites.interrupted or frame.body.any_result is not None
    for owner in frame.shared:
        for cell in frame.published(owner):
            for op in frame.function.exits:
                if op.block.live:
                    tracks[cell].uses[op].add(CellPort("out", cell))
            if ends_anywhere:
                graph.connect(tracks[cell].everything(), [CellPort("out", cell)])

    for track in (*tracks.values(), *pools.values()):
        for source, target in track.links(in_order=overwrites.in_order[frame]):
            graph.add(source, target)
    _link_repeats(overwrites, frame)


def _writes(cells: Iterable[Cell]) -> Track:
    track = Track()
    for cell in cells:
        for write in cell.writes:
            track.definitions[write.op].add(write.node)
    return track


def _link_repeats(overwrites: Overwrites, frame: Frame) -> None:
    """An op that runs many times reads its own writes."""
    aliasing, graph = overwrites.aliasing, frame.code.flows.derivative
    repeating = set(filter(overwrites.memory.runs_in_any_order, frame.function.ops()))
    touched: defaultdict[Op, set[Cell]] = defaultdict(set)
    for cell in frame.cells():
        for touch in cell.reads | cell.writes:
            if touch.op in repeating:
                touched[touch.op].add(cell)
    for op, cells in touched.items():
        again: Node = ("again", op)
        for cell in cells:
            graph.connect((write.node for write in cell.writes if write.op is op), [again])
            pooled = frame in aliasing.pooled and cell.owner in aliasing.foreign
            if pooled or aliasing.sees[cell] & cells:
                graph.connect([again], [read.node for read in cell.reads if read.op is op])
