//! What the script around the module does for it.

use std::alloc::{GlobalAlloc, Layout, System};

#[link(wasm_import_module = "clock")]
unsafe extern "C" {
    pub safe fn milliseconds() -> f64;
}

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    /// It is 0 if this browser does not let the module wait for other workers.
    pub safe fn other_cores() -> usize;
    /// Suspends the module until one more message has come.
    pub safe fn wait();
    safe fn message_length() -> usize;
    fn take_message(into: *mut u8);
    fn send_message(text: *const u8, length: usize);
    fn panicked(text: *const u8, length: usize);
    safe fn out_of_memory();
}

/// Takes the first of the messages that wait.
pub fn receive() -> Vec<u8> {
    let mut message = vec![0; message_length()];
    // SAFETY: the host writes as many bytes as it said.
    unsafe { take_message(message.as_mut_ptr()) };
    message
}

pub fn send(text: &str) {
    // SAFETY: the host only reads the text.
    unsafe { send_message(text.as_ptr(), text.len()) }
}

pub fn note_panic(text: &str) {
    // SAFETY: the host only reads the text.
    unsafe { panicked(text.as_ptr(), text.len()) }
}

/// A failed allocation traps without a word, so this tells the host first.
struct Watched;

#[global_allocator]
static ALLOCATOR: Watched = Watched;

fn checked(memory: *mut u8) -> *mut u8 {
    if memory.is_null() {
        out_of_memory();
    }
    memory
}

// SAFETY: each call is the system allocator's own.
unsafe impl GlobalAlloc for Watched {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        checked(unsafe { System.alloc(layout) })
    }

    #[inline(never)]
    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        checked(unsafe { System.realloc(memory, layout, size) })
    }

    #[inline(never)]
    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        unsafe { System.dealloc(memory, layout) }
    }
}
