//! Leaves out of the engine what only a debugger or a linker would read.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_FAMILY").is_ok_and(|family| family == "wasm") {
        println!("cargo::rustc-link-arg=--strip-all");
        println!("cargo::rustc-link-arg=--compress-relocations");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
