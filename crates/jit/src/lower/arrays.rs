//! Lowers reads and writes by an index that is not known at compile time.

use super::state::{Lowering, Scalar, width};
use crate::assembler::{Test, Type, Value};
use crate::frame::WORDS_IN_A_NUM;
use std::sync::Arc;
use theorycraft_ir::{Instr, Kind, Num, Operand, Slot};
use theorycraft_optimizer::Range;

/// Up to this many options are picked among in registers.
const MOST_MOVES: usize = 4;

impl Lowering<'_> {
    /// Lays out the slots in memory, as far as can be in the order of the arrays that they belong to.
    pub(super) fn place_arrays(&mut self) {
        let stores = self.ssa.program.instrs().filter(|instr| matches!(instr, Instr::Store { .. }));
        let mut arrays: Vec<&[Slot]> = stores.map(Instr::targets).collect();
        arrays.sort_by_key(|slots| std::cmp::Reverse(slots.len()));
        let others = (0..).map(Slot).zip(&self.ssa.in_memory).filter(|(_, is)| **is).map(|(slot, _)| slot);
        for slot in arrays.into_iter().flatten().copied().chain(others) {
            // Room for a `Num` lets arrays whose slots have come to differ in kind be written alike.
            self.cells[slot.index()].get_or_insert_with(|| self.layout.reserve(WORDS_IN_A_NUM));
        }
    }

    /// Checks an index unless its range vouches for it: the compiler's word is not enough to touch memory on.
    pub(super) fn index(&mut self, index: Operand, range: Range, len: usize) -> Value {
        let index = self.int(index);
        if !range.is_within(Range::new(0, len as i64 - 1)) {
            let within = self.compare_to(Test::UnsignedLess, index, len as i64);
            self.require(within);
        }
        index
    }

    pub(super) fn lookup(&mut self, kind: Kind, index: Operand, range: Range, column: &Arc<[Num]>) -> Scalar {
        let key = (&raw const **column, kind);
        let table = self.tables.columns.get(&key).copied().unwrap_or_else(|| self.tables.add_values(column, kind));
        self.tables.columns.insert(key, table);
        let index = self.index(index, range, column.len());
        self.read_table(kind, table, index)
    }

    fn read_table(&mut self, kind: Kind, table: i64, index: Value) -> Scalar {
        let table = self.constant(table);
        let address = self.address(table, index, width(kind) as i64);
        self.load_scalar(kind, address, 0)
    }

    pub(super) fn select(&mut self, kind: Kind, index: Operand, range: Range, options: &[Operand]) -> Scalar {
        let cell = |option: &Operand| -> Option<usize> {
            option.slot().filter(|&slot| self.kind(slot) == kind).and_then(|slot| self.cells[slot.index()])
        };
        let cells: Option<Vec<usize>> = options.iter().map(cell).collect();
        let constants: Option<Vec<Num>> = options.iter().map(|option| option.constant()).collect();
        if options.len() <= 2 || (options.len() <= MOST_MOVES && cells.is_none() && constants.is_none()) {
            return self.move_conditionally(kind, index, options);
        }
        let index = self.index(index, range, options.len());
        if let Some(constants) = constants {
            let table = self.tables.add_values(&constants, kind);
            return self.read_table(kind, table, index);
        }
        let cells: Vec<usize> =
            cells.unwrap_or_else(|| options.iter().map(|&option| self.spill(option, kind)).collect());
        let (base, position) = self.element(&cells, index);
        self.load_scalar(kind, base, position)
    }

    fn move_conditionally(&mut self, kind: Kind, index: Operand, options: &[Operand]) -> Scalar {
        let (index, first) = (self.int(index), self.scalar(options[0]));
        (1..).zip(&options[1..]).fold(first, |earlier, (case, &option)| {
            let taken = if case == 1 { index } else { self.compare_to(Test::Equal, index, case) };
            let option = self.scalar(option);
            self.pick(kind, taken, option, earlier)
        })
    }

    fn spill(&mut self, operand: Operand, kind: Kind) -> usize {
        let (value, position) = (self.scalar(operand), self.layout.reserve(width(kind)));
        self.store_scalar(value, kind, self.frame, position);
        position
    }

    pub(super) fn store_element(&mut self, slots: &[Slot], index: Operand, range: Range, from: Operand) {
        let kind = if slots.iter().all(|&slot| self.kind(slot) == Kind::Int) { Kind::Int } else { Kind::Num };
        let cells: Vec<usize> = slots.iter().filter_map(|slot| self.cells[slot.index()]).collect();
        let (index, value) = (self.index(index, range, slots.len()), self.scalar(from));
        let (base, position) = self.element(&cells, index);
        self.store_scalar(value, kind, base, position);
    }

    /// Returns the address of `cells[index]`, as a base and a position from it.
    fn element(&mut self, cells: &[usize], index: Value) -> (Value, usize) {
        let mut strides = cells.windows(2).map(|pair| pair[1] as i64 - pair[0] as i64);
        let stride = strides.next().unwrap_or(0);
        if strides.all(|other| other == stride) {
            return (self.address(self.frame, index, stride), cells[0]);
        }
        let table: i64 = self.tables.add(cells.iter().map(|&position| position as i64).collect());
        let table = self.constant(table);
        let entry = self.address(table, index, 1);
        let position = self.load_at(Type::Word, entry, 0);
        (self.address(self.frame, position, 1), 0)
    }
}
