//! Random programs in the naive style of the compiler's.

use std::collections::HashSet;
use std::sync::Arc;
use theorycraft_ir::BinaryOp::*;
use theorycraft_ir::*;

pub struct Generated {
    pub program: Program,
    /// The places of operations that the optimiser may drop, and their failure with them.
    pub droppable: HashSet<Span>,
}

pub fn generate(seed: u64) -> Generated {
    let mut rng = Rng::for_run(seed, 0);
    let wildness = [0, 0, 3, 15][rng.word() as usize % 4];
    let mut writer = Writer {
        out: Builder::default(),
        rng,
        wildness,
        ints: Vec::new(),
        nums: Vec::new(),
        arrays: Vec::new(),
        loops: Vec::new(),
        droppable: HashSet::new(),
        places: 0,
    };
    writer.declare();
    // Many slots that live throughout are kept in memory.
    let crowd: Vec<Operand> = (0..if seed % 16 == 5 { 100 } else { 0 }).map(|_| writer.roll(0)).collect();
    (0..3).for_each(|_| writer.statements(3));
    crowd.into_iter().for_each(|amount| writer.out.push(Instr::Tally { first: 0, key: Operand::int(0), amount }));
    writer.finish();
    Generated { program: writer.out.finish(), droppable: writer.droppable }
}

pub fn fraction(top: i64, bottom: i64) -> Num {
    Num::ratio(top.into(), bottom.into())
}

struct Writer {
    out: Builder,
    rng: Rng,
    /// The percentage of choices that court a failure.
    wildness: usize,
    ints: Vec<Slot>,
    nums: Vec<Slot>,
    arrays: Vec<(Kind, Vec<Slot>)>,
    /// Where `continue` and `break` go.
    loops: Vec<[BlockId; 2]>,
    droppable: HashSet<Span>,
    places: u32,
}

impl Writer {
    fn below(&mut self, size: usize) -> usize {
        (self.rng.word() % size as u64) as usize
    }

    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())].clone()
    }

    fn wild(&mut self) -> bool {
        self.below(100) < self.wildness
    }

    fn span(&mut self) -> Span {
        self.places += 1;
        Span { start: self.places, end: self.places, ..Span::default() }
    }

    fn variable(&mut self, kind: Kind) -> Slot {
        let (slot, value) = (self.out.slot(kind), self.constant(kind));
        self.out.copy(slot, value.into());
        slot
    }

    fn declare(&mut self) {
        self.ints = (0..4).map(|_| self.variable(Kind::Int)).collect();
        self.nums = (0..3).map(|_| self.variable(Kind::Num)).collect();
        for (kind, len) in [(Kind::Int, 2), (Kind::Int, 6), (Kind::Num, 3)] {
            let slots = (0..len).map(|_| self.variable(kind)).collect();
            self.arrays.push((kind, slots));
        }
        let (int, num) = (self.out.slot(Kind::Int), self.out.slot(Kind::Num));
        self.ints.push(int);
        if self.below(3) == 0 {
            self.nums.push(num);
        }
        let span = self.span();
        let program = &mut self.out.program;
        program.params = vec![int, num];
        program.result = Shape::Struct([("a".into(), Shape::Int), ("b".into(), Shape::Num)].into());
        program.tallies = vec![TallyCell { name: "t".into(), ..TallyCell::default() }; 4];
        let scope = self.ints.iter().map(|_| ("x".into(), Shape::Int)).collect();
        program.sites = vec![ChoiceSite {
            label: "x".into(),
            turn: Default::default(),
            name: Default::default(),
            option: Shape::Int,
            domain: Vec::new(),
            scope,
            span,
        }];
    }

    fn finish(&mut self) {
        let result = vec![self.value(Kind::Int, 1), self.value(Kind::Num, 1)];
        self.out.exit(Exit::Return(result));
    }

    fn constant(&mut self, kind: Kind) -> Num {
        let small = self.below(14) as i64 - 3;
        match (kind, self.wild()) {
            (Kind::Int, true) => {
                self.pick(&[i64::MAX, i64::MIN, i64::MAX - 2, 1 << 62, 1 << 32, -1 << 31, 4097]).into()
            }
            (Kind::Int, false) => small.into(),
            (Kind::Num, true) if small < 3 => {
                fraction(self.pick(&[1, i64::MAX, i64::MIN]), self.pick(&[1, 7, 1 << 61]))
            }
            (Kind::Num, true) => Num::double(self.pick(&[0.0, 0.5, -2.5, 0.49999999999999994, 1e300, 3.0])).unwrap(),
            (Kind::Num, false) => fraction(small, self.pick(&[1, 2, 3, 4, 10, 100])),
        }
    }

    fn place(&mut self, kind: Kind) -> Slot {
        let mut slots = if kind == Kind::Int { self.ints.clone() } else { self.nums.clone() };
        let array = self.array(kind);
        slots.push(self.pick(&array));
        self.pick(&slots)
    }

    fn array(&mut self, kind: Kind) -> Vec<Slot> {
        let arrays: Vec<_> = self.arrays.iter().filter(|array| array.0 == kind).cloned().collect();
        let slots = self.pick(&arrays).1;
        if self.below(5) == 0 { slots.iter().rev().step_by(2).chain(&slots[..1]).copied().collect() } else { slots }
    }

    fn read(&mut self, kind: Kind, slot: Slot) -> Operand {
        self.out.define(kind, |to| Instr::Copy { to, from: slot.into() })
    }

    fn binary(&mut self, op: BinaryOp, kind: Kind, left: Operand, right: Operand) -> Operand {
        let span = self.span();
        let result = self.out.binary(op, kind, left, right, span);
        self.maybe_observe(result, span, matches!((op, kind), (Add | Sub, _) | (Mul, Kind::Num)))
    }

    fn unary(&mut self, op: UnaryOp, kind: Kind, arg: Operand) -> Operand {
        let span = self.span();
        let result = self.out.unary(op, kind, arg, span);
        self.maybe_observe(result, span, !matches!(op, UnaryOp::Sqrt | UnaryOp::Ln | UnaryOp::Exp))
    }

    fn maybe_observe(&mut self, result: Operand, span: Span, droppable: bool) -> Operand {
        if self.wild() || self.wild() {
            self.out.push(Instr::Tally { first: 0, key: Operand::int(0), amount: result });
        } else if droppable {
            self.droppable.insert(span);
        }
        result
    }

    /// Most often held to at least `least`.
    fn at_least(&mut self, least: i64, kind: Kind, depth: usize) -> Operand {
        let value = self.value(kind, depth);
        if self.wild() { value } else { self.binary(Max, kind, value, Operand::int(least)) }
    }

    fn index(&mut self, len: usize, depth: usize) -> Operand {
        let (mut index, span) = (self.value(Kind::Int, depth), self.span());
        if !self.wild() {
            index = self.binary(Mod, Kind::Int, index, Operand::int(len as i64));
        }
        self.out.push(Instr::CheckIndex { index, len, span });
        index
    }

    fn value(&mut self, kind: Kind, depth: usize) -> Operand {
        let inner = depth.saturating_sub(1);
        match (if depth == 0 { self.below(4) } else { self.below(16) }, kind) {
            (0, _) => self.constant(kind).into(),
            (1, Kind::Num) => self.value(Kind::Int, depth),
            (1..=3, _) => {
                let slot = self.place(kind);
                self.read(kind, slot)
            }
            (4..=7, _) => {
                let (op, left, right) =
                    (self.pick(&[Add, Add, Sub, Sub, Mul, Min, Max]), self.value(kind, inner), self.value(kind, inner));
                self.binary(op, kind, left, right)
            }
            (8, _) => self.quotient(kind, inner),
            (9, _) => self.function(kind, inner),
            (10, _) => self.element(kind, inner),
            (11, _) => {
                let (to, condition) = (self.out.slot(kind), self.condition(inner));
                self.fork(condition, |writer, _| {
                    let value = writer.value(kind, inner);
                    writer.out.copy(to, value);
                });
                to.into()
            }
            (12, Kind::Int) => self.condition(inner),
            (_, Kind::Int) => self.roll(inner),
            (_, Kind::Num) => {
                let (left, right) = (self.value(Kind::Int, inner), self.constant(kind));
                self.binary(Mul, kind, left, right.into())
            }
        }
    }

    fn quotient(&mut self, kind: Kind, depth: usize) -> Operand {
        let (op, kind) = match kind {
            Kind::Int => self.pick(&[(FloorDiv, kind), (Mod, kind), (FloorDiv, Kind::Num), (Pow, kind)]),
            Kind::Num => self.pick(&[(Div, kind), (Div, kind), (Mod, kind), (Pow, kind)]),
        };
        let left = self.value(kind, depth);
        let right = match self.below(4) {
            0 => Operand::int(self.pick(&[1, 2, 3, 7])),
            1 if op != Pow => Operand::int(self.pick(&[-1, -4, 100])),
            _ => self.at_least(1, kind, if op == Pow { 0 } else { depth }),
        };
        self.binary(op, kind, left, right)
    }

    fn function(&mut self, kind: Kind, depth: usize) -> Operand {
        use UnaryOp::*;
        let (op, from) = match (kind, self.below(3)) {
            (_, 0) => (self.pick(&[Negate, Abs]), kind),
            (Kind::Int, _) => (self.pick(&[Floor, Ceil, Round, Trunc]), Kind::Num),
            (Kind::Num, _) => (self.pick(&[Float, Float, Float, Sqrt, Ln, Exp]), Kind::Num),
        };
        let arg = if matches!(op, Sqrt | Ln) { self.at_least(1, from, depth) } else { self.value(from, depth) };
        self.unary(op, from, arg)
    }

    fn element(&mut self, kind: Kind, depth: usize) -> Operand {
        let (slots, style) = (self.array(kind), self.below(4));
        let options: Vec<Operand> = match style {
            0 => slots.iter().map(|&slot| self.read(kind, slot)).collect(),
            1 => slots.iter().map(|_| self.value(kind, 0)).collect(),
            _ => slots.iter().map(|&slot| slot.into()).collect(),
        };
        let column: Arc<[Num]> = slots.iter().map(|_| self.constant(kind)).collect();
        let index = self.index(slots.len(), depth);
        self.out.define(kind, |to| {
            if style == 3 { Instr::Lookup { to, index, column } } else { Instr::Select { to, index, options } }
        })
    }

    fn roll(&mut self, depth: usize) -> Operand {
        let roll = match self.below(5) {
            0 | 1 => {
                let (low, more) = (self.value(Kind::Int, depth), self.at_least(0, Kind::Int, depth));
                Roll::Uniform { low, high: self.binary(Add, Kind::Int, low, more) }
            }
            2 => {
                let count = self.at_least(0, Kind::Int, 0);
                Roll::Dice {
                    count: self.binary(Min, Kind::Int, count, Operand::int(20)),
                    sides: self.at_least(1, Kind::Int, depth),
                }
            }
            3 => {
                let (count, sides) = (2 + self.below(7) as i64, self.at_least(1, Kind::Int, depth));
                let keep = if self.below(3) == 0 { self.index(3, 0) } else { Operand::int(self.below(3) as i64) };
                Roll::Keep { highest: self.below(2) == 0, keep, count: Operand::int(count), sides }
            }
            _ => {
                let kind = self.pick(&[Kind::Int, Kind::Num]);
                Roll::Weighted([0, 1, 0].map(|least| self.at_least(least, kind, depth)).into())
            }
        };
        let span = self.span();
        self.out.roll(roll, span)
    }

    fn condition(&mut self, depth: usize) -> Operand {
        let (inner, kind) = (depth.saturating_sub(1), self.pick(&[Kind::Int, Kind::Int, Kind::Num]));
        match self.below(if depth == 0 { 5 } else { 8 }) {
            0..=2 => {
                let (op, left, right) = (
                    self.pick(&[Equal, NotEqual, Less, LessOrEqual]),
                    self.value(kind, depth),
                    self.value(kind, inner),
                );
                self.binary(op, kind, left, right)
            }
            3 | 4 => {
                let (odds, span) = (self.value(kind, depth), self.span());
                self.out.roll(Roll::Chance { odds, out_of: if kind == Kind::Int { 7 } else { 1 } }, span)
            }
            5 => {
                let arg = self.condition(inner);
                self.unary(UnaryOp::Not, Kind::Int, arg)
            }
            6 => {
                let (op, left, right) = (self.pick(&[And, Or]), self.condition(inner), self.condition(inner));
                self.binary(op, Kind::Int, left, right)
            }
            _ => {
                let (to, first, goes_on) = (self.out.slot(Kind::Int), self.condition(inner), self.below(2) == 0);
                self.fork(first, |writer, taken| {
                    let value = if taken == goes_on { writer.condition(inner) } else { first };
                    writer.out.copy(to, value);
                });
                to.into()
            }
        }
    }

    fn fork(&mut self, condition: Operand, mut arm: impl FnMut(&mut Writer, bool)) {
        let arms = [self.out.block(), self.out.block()];
        self.out.branch(condition, arms[0], arms[1]);
        self.join(&arms, |writer, case| arm(writer, case == 0));
    }

    fn join(&mut self, arms: &[BlockId], mut arm: impl FnMut(&mut Writer, usize)) {
        let join = self.out.block();
        for (case, &block) in arms.iter().enumerate() {
            self.out.enter(block);
            arm(self, case);
            self.out.jump(join);
        }
        self.out.enter(join);
    }

    fn statements(&mut self, depth: usize) {
        (0..self.below(3) + depth / 2).for_each(|_| self.statement(depth));
    }

    fn statement(&mut self, depth: usize) {
        let (kind, size) = (self.pick(&[Kind::Int, Kind::Int, Kind::Num]), self.below(3));
        match self.below(if depth == 0 { 7 } else { 15 }) {
            0..=2 => {
                let (to, value) = (self.place(kind), self.value(kind, size));
                self.out.copy(to, value);
            }
            3 | 4 => {
                let (to, op, change) =
                    (self.place(kind), self.pick(&[Add, Sub, Add, Sub, Mul]), self.value(kind, size));
                let value = self.binary(op, kind, to.into(), change);
                self.out.copy(to, value);
            }
            5 => {
                let (slots, from) = (self.array(kind), self.value(kind, size));
                let index = self.index(slots.len(), 1);
                self.out.push(Instr::Store { slots, index, from });
            }
            6 => {
                let (amount, key) = (self.value(kind, size), self.index(3, 0));
                self.out.push(Instr::Tally { first: 1, key, amount });
            }
            7..=9 => {
                let condition = self.condition(size);
                self.fork(condition, |writer, _| writer.statements(depth - 1));
            }
            10 => self.switch(depth - 1),
            11 | 12 => self.repeat(depth - 1),
            13 => self.choose(),
            _ => {
                let condition = self.condition(size);
                self.fork(condition, |writer, taken| {
                    if taken {
                        writer.leave()
                    }
                });
            }
        }
    }

    fn switch(&mut self, depth: usize) {
        let arms: Vec<BlockId> = (0..1 + self.below(5)).map(|_| self.out.block()).collect();
        let targets: Vec<BlockId> = (0..2 + self.below(7)).map(|_| self.pick(&arms)).collect();
        let index = self.index(targets.len(), 1);
        if index.constant().is_none_or(|index| (index.as_int() as usize) < targets.len()) {
            self.out.exit(Exit::Switch { index, targets });
            self.join(&arms, |writer, _| writer.statements(depth.min(1)));
        }
    }

    fn repeat(&mut self, depth: usize) {
        let ([head, body, done], counter) = ([(); 3].map(|()| self.out.block()), self.variable(Kind::Int));
        let (bounded, end, span) = (self.below(3) > 0, Operand::int(self.below(14) as i64), self.span());
        self.out.jump(head);
        self.out.enter(head);
        let goes_on = if bounded { self.binary(Less, Kind::Int, counter.into(), end) } else { self.condition(1) };
        self.out.branch(goes_on, body, done);
        self.out.enter(body);
        self.out.push(Instr::Step { bounded, span });
        let next = self.binary(Add, Kind::Int, counter.into(), Operand::int(1));
        self.out.copy(counter, next);
        self.loops.push([head, done]);
        self.statements(depth);
        self.statement(depth);
        self.loops.pop();
        self.out.jump(head);
        self.out.enter(done);
    }

    fn leave(&mut self) {
        match self.loops.last().copied() {
            _ if self.wild() => {
                let (message, span) = (Template(vec![TemplatePart::Value(Shape::Num)]), self.span());
                let args = vec![self.value(Kind::Num, 0)];
                self.out.exit(Exit::Fail { message, args, span });
            }
            Some(targets) if self.below(4) > 0 => {
                let target = self.pick(&targets);
                self.out.jump(target);
            }
            _ => self.finish(),
        }
    }

    fn choose(&mut self) {
        let advised = self.variable(Kind::Int);
        for key in [2, 5, 3].map(Operand::int) {
            let slot = self.place(Kind::Int);
            let legal = match key == Operand::int(2) && !self.wild() {
                true => Operand::int(1),
                false => self.binary(Less, Kind::Int, key, slot.into()),
            };
            self.fork(legal, |writer, taken| {
                if taken {
                    writer.out.push(Instr::Offer { key, value: vec![key] });
                    writer.out.copy(advised, key);
                }
            });
        }
        let view = self.ints.iter().map(|&slot| Some(slot.into())).collect();
        let to = self.place(Kind::Int);
        self.out.push(Instr::Choose { to, site: 0, advised: advised.into(), view });
    }
}
