//! Makes the code of one program, and keeps what that code reads.

use crate::host::{Host, Routine};
use crate::lower::{Lowered, lower};
#[cfg(not(target_family = "wasm"))]
use crate::native::Executable;
#[cfg(target_family = "wasm")]
use crate::wasm::Executable;
use theorycraft_ir::{Diagnostic, Num, Program};
use theorycraft_optimizer::Annotated;
use theorycraft_sampler::{Backend, Code, RunContext, RunOutput};

/// Past this, compiling would take many seconds.
const MOST_OPERANDS: usize = 500_000;

/// Makes code for the machine that the library runs on.
pub struct Jit;

struct Compiled {
    routine: Routine,
    /// The code holds their addresses.
    _tables: Vec<Vec<i64>>,
    _executable: Executable,
}

impl Backend for Jit {
    fn compile(&self, program: &Program, param_words: usize) -> Option<Box<dyn Code>> {
        let mut operands: usize = 0;
        program.instrs().for_each(|instr| instr.for_each_operand(|_| operands += 1));
        (operands <= MOST_OPERANDS).then_some(())?;
        let (executable, Lowered { layout, host_calls, tables }) =
            Executable::new(|out| lower(out, &Annotated::new(program), param_words))?;
        let routine = Routine { entry: executable.entry, layout, host_calls };
        Some(Box::new(Compiled { routine, _tables: tables, _executable: executable }))
    }
}

impl Code for Compiled {
    fn run<'f>(
        &self,
        frame: &'f mut Vec<i64>,
        args: &[Num],
        seed_and_run: (u64, u64),
        context: RunContext<'_, '_>,
    ) -> Result<Option<RunOutput<'f>>, Box<Diagnostic>> {
        Host::new(&self.routine, context).run(frame, args, seed_and_run)
    }
}
