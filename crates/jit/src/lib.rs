//! The back end that makes code: native code by Cranelift, or in a browser a WebAssembly module.
//!
//! Each program becomes one function over a frame of words. What is rare or long, such as a question or a power, is a
//! *host call*, which Rust does through one callback. On any failure the code *bails out*: it just returns false, and
//! the sampler replays the run in the interpreter, and deoptimises code that bails out often. A run that does finish
//! has the interpreter's result to the last bit.

#![allow(unsafe_code)]

mod assembler;
mod code;
mod frame;
mod host;
mod lower;
#[cfg(not(target_family = "wasm"))]
mod native;
#[cfg(target_family = "wasm")]
mod wasm;

pub use code::Jit;
