//! Gives values locals by linear scan. Browsers compile slowly with many locals, and refuse over 50,000.

use super::graph::{Class, Graph};
use super::loops::Part;
use crate::assembler::Value;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use wasm_encoder::ValType;

pub(super) struct Locals {
    /// The function's parameter comes before these.
    pub types: Vec<ValType>,
    pub of_value: Vec<u32>,
}

/// Positions count the accesses in the order of the code, from 1.
struct Lifetimes<'a> {
    graph: &'a Graph,
    position: usize,
    /// Holds each value's first and last position, which are 0 until it is met.
    spans: Vec<(usize, usize)>,
    in_order: Vec<Value>,
    /// Holds where each open loop starts, and the earlier values that must last until its end.
    loops: Vec<(usize, Vec<Value>)>,
}

impl Lifetimes<'_> {
    fn walk(&mut self, parts: &[Part]) {
        for part in parts {
            match part {
                Part::Node(node) => self.graph.nodes[*node].accesses.iter().for_each(|access| self.meet(access.value)),
                Part::Loop(inner) => {
                    self.loops.push((self.position, Vec::new()));
                    self.walk(inner);
                    for value in self.loops.pop().into_iter().flat_map(|(_, kept)| kept) {
                        self.spans[value.0 as usize].1 = self.position;
                    }
                }
            }
        }
    }

    fn meet(&mut self, value: Value) {
        self.position += 1;
        let (first, last) = &mut self.spans[value.0 as usize];
        if *first == 0 {
            *first = self.position;
            self.in_order.push(value);
        }
        *last = self.position;
        if let Some((_, kept)) = self.loops.iter_mut().find(|(start, _)| *first <= *start) {
            kept.push(value);
        }
    }
}

impl Locals {
    pub fn new(graph: &Graph, parts: &[Part]) -> Locals {
        let spans = vec![(0, 0); graph.values.len()];
        let mut lifetimes = Lifetimes { graph, position: 0, spans, in_order: Vec::new(), loops: Vec::new() };
        lifetimes.walk(parts);
        let mut locals = Locals { types: Vec::new(), of_value: vec![0; graph.values.len()] };
        // Each class has a queue of its locals, by the position after which they are free.
        let mut queues: [BinaryHeap<Reverse<(usize, u32)>>; 3] = Default::default();
        for value in lifetimes.in_order {
            let ((first, last), class) = (lifetimes.spans[value.0 as usize], graph.class(value));
            let queue = &mut queues[class as usize];
            let local = match queue.peek().copied() {
                Some(Reverse((busy_until, local))) if busy_until < first => {
                    queue.pop();
                    local
                }
                _ => locals.add(class),
            };
            queue.push(Reverse((last, local)));
            locals.of_value[value.0 as usize] = local;
        }
        locals
    }

    fn add(&mut self, class: Class) -> u32 {
        self.types.push([ValType::I32, ValType::I64, ValType::F64][class as usize]);
        self.types.len() as u32
    }
}
