//! The bundled packs are embedded in release builds, so a new file in one must rebuild this crate.

fn main() {
    if std::env::var("PROFILE").is_ok_and(|profile| profile == "release") {
        println!("cargo::rerun-if-changed=../../games");
        println!("cargo::rerun-if-changed=../../std");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
