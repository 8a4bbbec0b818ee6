//! Compiles one program with Cranelift, and owns the memory of its machine code.

mod assembler;

use crate::assembler::Assembler;
use crate::host::{Entry, host_entry};
use assembler::Cranelift;
use cranelift_codegen::Context;
use cranelift_codegen::ir::{AbiParam, Function, InstBuilder, Signature, types::I8, types::I64};
use cranelift_codegen::isa::{CallConv, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::Module;
use std::sync::Mutex;

/// Holds a function's machine code.
pub(crate) struct Executable {
    pub entry: Entry,
    _memory: Mutex<Memory>,
}

struct Memory(Option<JITModule>);

impl Drop for Memory {
    fn drop(&mut self) {
        if let Some(module) = self.0.take() {
            // SAFETY: the only pointer to the code goes with the `Executable` that owns this, and a run borrows that.
            unsafe { module.free_memory() }
        }
    }
}

impl Executable {
    /// Returns `None` if this machine cannot run generated code.
    pub fn new<T>(write: impl FnOnce(&mut dyn Assembler) -> T) -> Option<(Executable, T)> {
        let builder = JITBuilder::with_isa(native_target()?, cranelift_module::default_libcall_names());
        let mut memory = Memory(Some(JITModule::new(builder)));
        let module = memory.0.as_mut()?;
        let usual = host_call_signature(module.isa().default_call_conv());
        let ((), wrapper) =
            define(module, host_call_signature(CallConv::PreserveAll), |out| forward_host_call(out, usual.clone()))?;
        let host_entries =
            [(usual, host_entry as *const () as i64), (host_call_signature(CallConv::PreserveAll), wrapper as i64)];
        let mut signature = module.make_signature();
        signature.params.push(AbiParam::new(I64));
        signature.returns.push(AbiParam::new(I8).uext());
        let (written, entry) = define(module, signature, |out| write(&mut Cranelift::new(out, host_entries)))?;
        // SAFETY: that is the signature that the function was given.
        let entry = unsafe { std::mem::transmute::<*const u8, Entry>(entry) };
        Some((Executable { entry, _memory: Mutex::new(memory) }, written))
    }
}

fn native_target() -> Option<OwnedTargetIsa> {
    let mut flags = settings::builder();
    let verify = if cfg!(debug_assertions) { "true" } else { "false" };
    // Cranelift's own optimiser sinks values to their uses, which makes fights slower, and it takes longer.
    flags.set("opt_level", "none").ok()?;
    flags.set("enable_verifier", verify).ok()?;
    flags.set("unwind_info", "false").ok()?;
    flags.set("enable_probestack", "true").ok()?;
    flags.set("probestack_strategy", "inline").ok()?;
    let target = cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()?;
    (target.pointer_type() == I64).then_some(target)
}

fn host_call_signature(call_conv: CallConv) -> Signature {
    Signature { params: vec![AbiParam::new(I64); 2], returns: Vec::new(), call_conv }
}

fn define<T>(
    module: &mut JITModule,
    signature: Signature,
    write: impl FnOnce(&mut FunctionBuilder<'_>) -> T,
) -> Option<(T, *const u8)> {
    let id = module.declare_anonymous_function(&signature).ok()?;
    let mut context: Context = Context::for_function(Function::with_name_signature(Default::default(), signature));
    let mut scratch = FunctionBuilderContext::new();
    let mut out = FunctionBuilder::new(&mut context.func, &mut scratch);
    let start = out.create_block();
    out.append_block_params_for_function_params(start);
    out.switch_to_block(start);
    let written = write(&mut out);
    out.seal_all_blocks();
    out.finalize(module.target_config());
    let defined = module.define_function(id, &mut context);
    debug_assert!(defined.is_ok(), "{defined:?}");
    defined.ok()?;
    module.finalize_definitions().ok()?;
    Some((written, module.get_finalized_function(id)))
}

/// Saves every register around a host call, so that a rare one costs the code around it nothing.
fn forward_host_call(out: &mut FunctionBuilder<'_>, signature: Signature) {
    let args = out.current_block().map_or(Vec::new(), |start| out.block_params(start).to_vec());
    let (signature, callee) = (out.import_signature(signature), out.ins().iconst(I64, host_entry as *const () as i64));
    out.ins().call_indirect(signature, callee, &args);
    out.ins().return_(&[]);
}
