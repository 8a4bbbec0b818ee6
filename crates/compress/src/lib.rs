//! A small WebAssembly module that reads the LZMA format, which browsers cannot.
//!
//! `crates/web/assets/site/unpack.js` is the script around it.

#![cfg(target_family = "wasm")]
#![allow(unsafe_code)]

use lzma_rust2::LzmaReader;
use std::io::Read;

const PIECE_BYTES: usize = 16 << 10;

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    fn take_packed(into: *mut u8);
    fn send_unpacked(bytes: *const u8, length: usize);
}

/// Takes this many bytes from the host, and sends it what they hold. It traps if they are damaged.
#[unsafe(no_mangle)]
extern "C" fn unpack(length: usize) {
    let (mut packed, mut piece) = (vec![0; length], vec![0; PIECE_BYTES]);
    // SAFETY: the host writes as many bytes as it said.
    unsafe { take_packed(packed.as_mut_ptr()) };
    let Ok(mut reader) = LzmaReader::new_mem_limit(&packed[..], u32::MAX, None) else { std::process::abort() };
    while let length @ 1.. = read_piece(&mut reader, &mut piece) {
        // SAFETY: the host only reads the bytes.
        unsafe { send_unpacked(piece.as_ptr(), length) };
    }
}

/// A browser's optimised code takes over only at a call, so one long call would stay unoptimised.
#[inline(never)]
fn read_piece(reader: &mut impl Read, piece: &mut [u8]) -> usize {
    reader.read(piece).unwrap_or_else(|_| std::process::abort())
}
