"""A block copies and joins every column that it has."""

import numpy as np

from rankcut.tally.rows import Block


def block_of(values):
    values = np.array(values)
    return Block(False, len(values), scores={"a": values / 10, "b": -values}, slices={"g": values}, weight=values * 2)


def contents(block):
    columns = [*block.scores.values(), *block.slices.values(), block.weight]
    return block.event, block.size, block.flags, block.cluster, [column.tolist() for column in columns]


def test_rows_are_taken_from_every_column():
    block = block_of([5, 6, 7, 8])
    assert contents(block.take(np.array([3, 0]))) == contents(block_of([8, 5]))
    assert contents(block.take(slice(1, 9))) == contents(block_of([6, 7, 8]))


def test_blocks_are_joined_in_order():
    joined = Block.concatenate([block_of([5]), block_of([6, 7])])
    assert contents(joined) == contents(block_of([5, 6, 7]))
    assert joined.nbytes == 4 * 3 * 8
