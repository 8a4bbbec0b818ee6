//! Computes block orders, dominators and dominance frontiers of the control-flow graph.

use rustc_hash::FxHashSet;
use theorycraft_ir::{BlockId, Program, Slot};

/// Returns the blocks that can be reached, each before its successors except along the edges that close a cycle.
pub fn reverse_post_order(program: &Program) -> Vec<BlockId> {
    let mut seen = vec![false; program.blocks.len()];
    let mut order: Vec<BlockId> = Vec::with_capacity(seen.len());
    let open = |block: BlockId| -> (BlockId, Vec<BlockId>) { (block, program.blocks[block.index()].exit.successors()) };
    let mut path = vec![open(BlockId::ENTRY)];
    while let Some((block, unvisited)) = path.last_mut() {
        match unvisited.pop() {
            Some(next) if std::mem::replace(&mut seen[next.index()], true) => {}
            Some(next) => path.push(open(next)),
            None => {
                order.push(*block);
                path.pop();
            }
        }
    }
    order.reverse();
    order
}

/// Returns the distinct blocks of `order` that lead to each block.
pub(crate) fn predecessors(program: &Program, order: &[BlockId]) -> Vec<Vec<BlockId>> {
    let mut sources: Vec<Vec<BlockId>> = vec![Vec::new(); program.blocks.len()];
    for &block in order {
        for next in program.blocks[block.index()].exit.successors() {
            if sources[next.index()].last() != Some(&block) {
                sources[next.index()].push(block);
            }
        }
    }
    sources
}

/// This is the tree in which a block's ancestors are the blocks that every path to it passes.
pub(crate) struct Dominators {
    /// Lists the tree depth first, with siblings in reverse post-order: every edge goes forward unless it closes a
    /// cycle.
    pub order: Vec<BlockId>,
    pub sources: Vec<Vec<BlockId>>,
    pub depth: Vec<usize>,
    parent: Vec<BlockId>,
    position: Vec<usize>,
    descendants: Vec<usize>,
}

impl Dominators {
    pub fn new(program: &Program) -> Dominators {
        let count = program.blocks.len();
        let mut order = reverse_post_order(program);
        let sources = predecessors(program, &order);
        let parent = immediate_dominators(&order, &sources);
        let (mut depth, mut position, mut descendants) = (vec![0; count], vec![0; count], vec![0; count]);
        for block in order[1..].iter().rev() {
            descendants[parent[block.index()].index()] += descendants[block.index()] + 1;
        }
        let mut placed: Vec<usize> = vec![0; count];
        for block in &order[1..] {
            let (block, above) = (block.index(), parent[block.index()].index());
            depth[block] = depth[above] + 1;
            position[block] = position[above] + placed[above] + 1;
            placed[above] += descendants[block] + 1;
        }
        order.sort_unstable_by_key(|block| position[block.index()]);
        Dominators { order, sources, depth, parent, position, descendants }
    }

    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        self.position[below.index()].wrapping_sub(self.position[above.index()]) <= self.descendants[above.index()]
    }

    /// Returns the block's place in `order`.
    pub fn rank(&self, block: BlockId) -> usize {
        self.position[block.index()]
    }

    /// Returns the blocks from which the loop that starts here goes round.
    pub fn latches(&self, head: BlockId) -> Vec<BlockId> {
        self.sources[head.index()].iter().copied().filter(|&source| self.dominates(head, source)).collect()
    }

    /// Returns the blocks of the loop that starts here, with its head. There are none if no loop does.
    pub fn loop_blocks(&self, head: BlockId) -> FxHashSet<BlockId> {
        let (mut members, mut pending) = (FxHashSet::default(), self.latches(head));
        while let Some(member) = pending.pop() {
            if members.insert(member) && member != head {
                pending.extend(&self.sources[member.index()]);
            }
        }
        members
    }

    pub fn goes_back(&self, from: BlockId, to: BlockId) -> bool {
        self.position[to.index()] <= self.position[from.index()]
    }

    pub fn only_source(&self, block: BlockId) -> Option<BlockId> {
        if let [source] = self.sources[block.index()][..] { Some(source) } else { None }
    }

    /// Returns each block's dominance frontier: the joins at which paths through it first meet other paths.
    pub fn frontiers(&self) -> Vec<Vec<BlockId>> {
        let mut frontiers: Vec<Vec<BlockId>> = vec![Vec::new(); self.parent.len()];
        for &join in &self.order {
            for &(mut block) in &self.sources[join.index()] {
                while block != self.parent[join.index()] && frontiers[block.index()].last() != Some(&join) {
                    frontiers[block.index()].push(join);
                    block = self.parent[block.index()];
                }
            }
        }
        frontiers
    }
}

/// Follows Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm" (2001).
fn immediate_dominators(order: &[BlockId], sources: &[Vec<BlockId>]) -> Vec<BlockId> {
    const UNKNOWN: BlockId = BlockId(u32::MAX);
    let mut rank: Vec<usize> = vec![0; sources.len()];
    order.iter().enumerate().for_each(|(index, block)| rank[block.index()] = index);
    let mut parent = vec![UNKNOWN; sources.len()];
    parent[0] = BlockId::ENTRY;
    // Blocks that a search has passed lie under its answer, so no search passes one twice.
    let (mut passed_by, mut search): (Vec<usize>, usize) = (vec![0; sources.len()], 0);
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for block in &order[1..] {
            search += 1;
            let common_ancestor = |mut found: BlockId, mut other: BlockId| -> BlockId {
                while found != other && passed_by[other.index()] != search {
                    let later = if rank[found.index()] > rank[other.index()] { &mut found } else { &mut other };
                    passed_by[later.index()] = search;
                    *later = parent[later.index()];
                }
                found
            };
            let known = sources[block.index()].iter().rev().copied().filter(|source| parent[source.index()] != UNKNOWN);
            let found = known.reduce(common_ancestor).unwrap_or(BlockId::ENTRY);
            changed |= std::mem::replace(&mut parent[block.index()], found) != found;
        }
    }
    parent
}

/// Holds a value for each slot, whose changes are undone as a walk of the dominator tree leaves their block.
pub(crate) struct Scoped<T> {
    pub values: Vec<T>,
    undo: Vec<(Slot, T)>,
    marks: Vec<usize>,
}

impl<T> Scoped<T> {
    pub fn new(values: Vec<T>) -> Scoped<T> {
        Scoped { values, undo: Vec::new(), marks: Vec::new() }
    }

    pub fn depth(&self) -> usize {
        self.marks.len()
    }

    /// Opens a scope inside the outermost `depth` scopes.
    pub fn enter(&mut self, depth: usize) {
        self.leave(depth);
        self.marks.push(self.undo.len());
    }

    /// Closes all but the outermost `depth` scopes.
    pub fn leave(&mut self, depth: usize) {
        let Some(&mark) = self.marks.get(depth) else { return };
        self.marks.truncate(depth);
        for (slot, value) in self.undo.drain(mark..).rev() {
            self.values[slot.index()] = value;
        }
    }

    pub fn set(&mut self, slot: Slot, value: T) {
        self.undo.push((slot, std::mem::replace(&mut self.values[slot.index()], value)));
    }
}
