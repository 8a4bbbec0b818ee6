//! Writes out a function's nested parts, with a label for each branch.

use super::graph::{Exit, Graph};
use super::locals::Locals;
use super::loops::Part;
use crate::assembler::{Block, Frequency};
use wasm_encoder::{BlockType, BranchHint, Function};

struct Body<'a> {
    graph: &'a Graph,
    locals: Locals,
    function: Function,
    hints: Vec<BranchHint>,
    /// Counts the edges that lead to each node.
    edges: Vec<usize>,
    /// Counts the labels that are open.
    depth: u32,
    /// Holds the depth of the label that leads to each node.
    labels: Vec<u32>,
}

/// The hints tell the browser which branches are rare, so that it keeps registers for the others.
pub(super) fn write(graph: &Graph, parts: &[Part]) -> (Function, Vec<BranchHint>) {
    let (locals, mut edges) = (Locals::new(graph, parts), vec![0; graph.nodes.len()]);
    graph.nodes.iter().flat_map(|node| node.exit.targets()).for_each(|target| edges[target.index()] += 1);
    let function = Function::new_with_locals_types(locals.types.iter().copied());
    let mut body = Body { graph, locals, function, hints: Vec::new(), labels: vec![0; edges.len()], edges, depth: 0 };
    body.parts(parts);
    body.function.instructions().unreachable().end();
    (body.function, body.hints)
}

impl Body<'_> {
    /// A forward branch leaves a `block` that ends just before its target.
    fn parts(&mut self, parts: &[Part]) {
        for pair in parts.windows(2).rev() {
            if self.needs_label(&pair[0], &pair[1]) {
                self.function.instructions().block(BlockType::Empty);
                self.open(&pair[1]);
            }
        }
        for (index, part) in parts.iter().enumerate() {
            let next = parts.get(index + 1);
            match part {
                Part::Node(node) => self.node(*node, next.map(|next| Block(next.head() as u32))),
                Part::Loop(inner) => {
                    self.function.instructions().loop_(BlockType::Empty);
                    self.open(part);
                    self.parts(inner);
                    self.close();
                }
            }
            if next.is_some_and(|next| self.needs_label(part, next)) {
                self.close();
            }
        }
    }

    fn needs_label(&self, before: &Part, part: &Part) -> bool {
        let Part::Node(before) = before else { return true };
        let exit = &self.graph.nodes[*before].exit;
        let falls_through = !matches!(exit, Exit::Table(_)) && exit.targets().contains(&Block(part.head() as u32));
        !falls_through || self.edges[part.head()] > 1
    }

    fn open(&mut self, target: &Part) {
        self.depth += 1;
        self.labels[target.head()] = self.depth;
    }

    fn close(&mut self) {
        self.depth -= 1;
        self.function.instructions().end();
    }

    fn label(&self, target: Block) -> u32 {
        self.depth - self.labels[target.index()]
    }

    fn node(&mut self, node: usize, next: Option<Block>) {
        let (node, mut written) = (&self.graph.nodes[node], 0);
        for access in &node.accesses {
            let local = self.locals.of_value[access.value.0 as usize];
            let mut out = self.function.raw(node.code[written..access.offset].iter().copied()).instructions();
            _ = if access.is_write { out.local_set(local) } else { out.local_get(local) };
            written = access.offset;
        }
        self.function.raw(node.code[written..].iter().copied());
        match node.exit {
            Exit::Jump(target) => self.jump(target, next),
            Exit::Branch([then, otherwise]) if next == Some(then) => {
                self.function.instructions().i32_eqz();
                self.branch(otherwise, then, next);
            }
            Exit::Branch([then, otherwise]) => self.branch(then, otherwise, next),
            Exit::Table(ref targets) => {
                let mut labels: Vec<_> = targets.iter().map(|&target| self.label(target)).collect();
                let default = labels.pop().expect("a table has a default");
                self.function.instructions().br_table(labels, default);
            }
            Exit::Return(succeeded) => _ = self.function.instructions().i32_const(succeeded.into()).return_(),
        }
    }

    fn branch(&mut self, then: Block, otherwise: Block, next: Option<Block>) {
        let [is_then_rare, is_otherwise_rare] =
            [then, otherwise].map(|target| self.graph.nodes[target.index()].frequency == Frequency::Rare);
        if is_then_rare != is_otherwise_rare {
            let branch_func_offset = self.function.byte_len() as u32;
            self.hints.push(BranchHint { branch_func_offset, branch_hint_value: is_otherwise_rare.into() });
        }
        let label = self.label(then);
        self.function.instructions().br_if(label);
        self.jump(otherwise, next);
    }

    fn jump(&mut self, target: Block, next: Option<Block>) {
        if next != Some(target) {
            let label = self.label(target);
            self.function.instructions().br(label);
        }
    }
}
