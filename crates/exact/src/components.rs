//! Finds strongly connected components, by Pearce's space-efficient form (2016) of Tarjan's algorithm (1972).

use std::sync::mpsc;
use theorycraft_ir::Threads;

/// Each component comes after all those that it leads to. Within one, a node tends to come after its successors.
#[derive(Debug, Default)]
pub struct Components {
    nodes: Vec<u32>,
    ends: Vec<u32>,
}

struct Visit<'a> {
    node: u32,
    number: u32,
    rest: &'a [u32],
}

impl Components {
    /// Finds the components of the nodes below `count` that `roots` lead to. Edges to other nodes are ignored.
    pub fn new<'a>(count: usize, roots: impl IntoIterator<Item = u32>, successors: impl Fn(u32) -> &'a [u32]) -> Self {
        Components::search(count, roots, successors, |_| true)
    }

    /// Visits the components of all the nodes, in order. In a large graph another core finds the next ones meanwhile.
    pub fn visit<'a, E>(
        count: usize,
        threads: &Threads,
        successors: impl Fn(u32) -> &'a [u32] + Sync,
        mut visit: impl FnMut(&[u32]) -> Result<(), E>,
    ) -> Result<(), E> {
        const NODES_FOR_A_THREAD: usize = 1 << 14;
        const NODES_SENT_TOGETHER: usize = 1 << 12;
        let (sender, receiver) = mpsc::channel::<Components>();
        let successors = &successors;
        let find = move || {
            let hand_over = |found: &mut Components| {
                found.nodes.len() < NODES_SENT_TOGETHER || sender.send(std::mem::take(found)).is_ok()
            };
            _ = sender.send(Components::search(count, 0..count as u32, successors, hand_over));
        };
        let mut visit_all = move |is_shared: bool| match is_shared {
            true => receiver.iter().try_for_each(|found| found.iter().try_for_each(&mut visit)),
            false => Components::new(count, 0..count as u32, successors).iter().try_for_each(&mut visit),
        };
        if count < 2 * NODES_FOR_A_THREAD { visit_all(false) } else { threads.beside(find, visit_all) }
    }

    /// Searches without recursion. After each component, `goes_on` may take those so far, or end the search.
    fn search<'a>(
        count: usize,
        roots: impl IntoIterator<Item = u32>,
        successors: impl Fn(u32) -> &'a [u32],
        goes_on: impl Fn(&mut Components) -> bool,
    ) -> Components {
        const PLACED: u32 = u32::MAX;
        let mut found = Components::default();
        let mut low: Vec<u32> = vec![0; count];
        let mut path: Vec<Visit> = Vec::new();
        let mut waiting: Vec<u32> = Vec::new();
        let mut number: u32 = 0;
        let mut enter = |node: u32, low: &mut [u32]| -> Visit<'a> {
            number += 1;
            low[node as usize] = number;
            Visit { node, number, rest: successors(node) }
        };
        for root in roots {
            if low[root as usize] == 0 {
                path.push(enter(root, &mut low));
            }
            while let Some(visit) = path.last_mut() {
                let mut lowest = low[visit.node as usize];
                let seen = |&next: &u32| low.get(next as usize).copied().unwrap_or(PLACED);
                while let Some(seen) = visit.rest.first().map(seen).filter(|&seen| seen != 0) {
                    lowest = lowest.min(seen);
                    visit.rest = &visit.rest[1..];
                }
                low[visit.node as usize] = lowest;
                if let Some(&next) = visit.rest.first() {
                    path.push(enter(next, &mut low));
                    continue;
                }
                waiting.push(visit.node);
                if lowest == visit.number {
                    let start: usize =
                        waiting.iter().rposition(|&node| low[node as usize] < lowest).map_or(0, |at| at + 1);
                    waiting[start..].iter().for_each(|&node| low[node as usize] = PLACED);
                    found.nodes.extend(waiting.drain(start..));
                    found.ends.push(found.nodes.len() as u32);
                    if !goes_on(&mut found) {
                        return found;
                    }
                }
                path.pop();
            }
        }
        found
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &[u32]> {
        (0..self.ends.len()).map(|index| {
            let start: u32 = index.checked_sub(1).map_or(0, |before| self.ends[before]);
            &self.nodes[start as usize..self.ends[index] as usize]
        })
    }
}
