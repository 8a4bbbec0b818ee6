//! Compiles one program to a WebAssembly module, which shares the library's memory and its table of functions.

mod assembler;
mod body;
mod graph;
mod locals;
mod loops;

use crate::assembler::Assembler;
use crate::host::Entry;
use graph::Graph;
use wasm_encoder::{BranchHints, CodeSection, ExportKind, ExportSection, FunctionSection, ImportSection, MemoryType};
use wasm_encoder::{Module, RefType, TableType, TypeSection, ValType};

const ENTRY_TYPE: u32 = 0;
const HOST_CALL_TYPE: u32 = 1;
const TABLE: u32 = 0;

#[link(wasm_import_module = "jit")]
unsafe extern "C" {
    /// Instantiates a module, and adds its `run` to the table. It gives that function's index, or 0 on failure.
    fn link(module: *const u8, length: usize) -> Option<Entry>;
    fn unlink(entry: Entry);
}

/// Holds a function's place in the table.
pub(crate) struct Executable {
    pub entry: Entry,
}

impl Executable {
    /// Returns `None` if the browser refuses the module, as it does one that is too large.
    pub fn new<T>(write: impl FnOnce(&mut dyn Assembler) -> T) -> Option<(Executable, T)> {
        let mut graph = Graph::start();
        let written = write(&mut graph);
        let module = module(graph)?;
        // SAFETY: the host only reads these bytes, and `run` has the type of an `Entry`.
        let entry = unsafe { link(module.as_ptr(), module.len()) }?;
        Some((Executable { entry }, written))
    }
}

impl Drop for Executable {
    fn drop(&mut self) {
        // SAFETY: a run borrows the code that owns this, so nothing calls the function again.
        unsafe { unlink(self.entry) }
    }
}

fn module(mut graph: Graph) -> Option<Vec<u8>> {
    let parts = graph.nest()?;
    let (function, rare_branches) = body::write(&graph, &parts);
    let (mut types, mut hints, mut module) = (TypeSection::new(), BranchHints::new(), Module::new());
    types.ty().function([ValType::I32], [ValType::I32]);
    types.ty().function([ValType::I32; 2], []);
    hints.function_hints(0, rare_branches);
    let memory = MemoryType { minimum: 0, maximum: None, memory64: false, shared: false, page_size_log2: None };
    let table = TableType { element_type: RefType::FUNCREF, minimum: 0, maximum: None, table64: false, shared: false };
    module
        .section(&types)
        .section(ImportSection::new().import("engine", "memory", memory).import(
            "engine",
            "__indirect_function_table",
            table,
        ))
        .section(FunctionSection::new().function(ENTRY_TYPE))
        .section(ExportSection::new().export("run", ExportKind::Func, 0))
        .section(&hints)
        .section(CodeSection::new().function(&function));
    Some(module.finish())
}
