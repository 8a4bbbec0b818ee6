//! Orders a graph as nested loops, since WebAssembly can branch only forwards, or back to the head of a loop.

use super::graph::{Exit, Graph};
use crate::assembler::{Assembler, Block, Frequency};
use std::collections::{BTreeMap, BTreeSet};

/// Every edge leads to a later part, or to the head of a loop that it lies in.
pub(super) enum Part {
    Node(usize),
    /// Its first part is its head, and its only way in.
    Loop(Vec<Part>),
}

impl Part {
    pub fn head(&self) -> usize {
        match self {
            Part::Node(node) => *node,
            Part::Loop(parts) => parts[0].head(),
        }
    }
}

/// Lists, for each node, those that lead to it.
type Sources = BTreeMap<usize, Vec<usize>>;

impl Graph {
    /// Leaves out what no run can reach.
    pub fn nest(&mut self) -> Option<Vec<Part>> {
        self.arrange(0, &(0..self.nodes.len()).collect())
    }

    /// Without the edges to `head`, each strongly connected component is a part. They are found as by Kosaraju.
    fn arrange(&mut self, head: usize, members: &BTreeSet<usize>) -> Option<Vec<Part>> {
        let (order, sources) = self.reverse_post_order(head, members);
        let (mut parts, mut placed) = (Vec::new(), BTreeSet::new());
        for first in order {
            if !placed.insert(first) {
                continue;
            }
            let (mut component, mut pending) = (BTreeSet::from([first]), vec![first]);
            while let Some(node) = pending.pop() {
                let new: Vec<_> = sources[&node].iter().copied().filter(|&source| placed.insert(source)).collect();
                component.extend(&new);
                pending.extend(new);
            }
            if component.len() == 1 && !sources[&first].contains(&first) {
                parts.push(Part::Node(first));
                continue;
            }
            let is_entry = |node: &usize| sources[node].iter().any(|source| !component.contains(source));
            let entries: Vec<_> = component.iter().copied().filter(is_entry).collect();
            let head = if entries.len() == 1 { first } else { self.dispatch(&entries, &sources)? };
            component.insert(head);
            parts.push(Part::Loop(self.arrange(head, &component)?));
        }
        Some(parts)
    }

    fn reverse_post_order(&self, head: usize, members: &BTreeSet<usize>) -> (Vec<usize>, Sources) {
        let (mut order, mut sources) = (Vec::new(), Sources::from([(head, Vec::new())]));
        let mut path = vec![(head, self.nodes[head].exit.targets().iter())];
        while let Some((node, targets)) = path.last_mut() {
            let node = *node;
            match targets.next().map(|target| target.index()) {
                Some(target) if target != head && members.contains(&target) => {
                    if !sources.contains_key(&target) {
                        path.push((target, self.nodes[target].exit.targets().iter()));
                    }
                    sources.entry(target).or_default().push(node);
                }
                Some(_) => {}
                None => order.extend(path.pop().map(|(node, _)| node)),
            }
        }
        order.reverse();
        (order, sources)
    }

    /// Gives a loop with several entries one head, which goes on to the entry that was meant.
    fn dispatch(&mut self, entries: &[usize], sources: &Sources) -> Option<usize> {
        let (head, meant) = (self.add_node(Frequency::Common), self.variable());
        for (number, entry) in (0..).zip(entries) {
            for &source in &sources[entry] {
                // In single-assignment form, only a jump leads to a join.
                matches!(self.nodes[source].exit, Exit::Jump(_)).then_some(())?;
                self.current = source;
                let number = self.constant(number);
                self.assign(meant, number);
                self.end(Exit::Jump(head));
            }
        }
        self.enter(head);
        let (index, targets) = (self.read(meant), entries.iter().map(|&entry| Block(entry as u32)).collect::<Vec<_>>());
        self.jump_table(index, &targets, targets[0]);
        Some(head.index())
    }
}
