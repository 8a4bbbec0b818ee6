//! Writes standard input in the LZMA format, which makes the engine a quarter smaller than gzip does.

use lzma_rust2::{LzmaOptions, LzmaWriter};
use std::io::{self, BufWriter, Read, Write};

fn main() -> io::Result<()> {
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes)?;
    // Nothing in a module is aligned, so a byte's position tells nothing of it.
    let options = LzmaOptions { lc: 4, pb: 0, nice_len: LzmaOptions::NICE_LEN_MAX, ..LzmaOptions::with_preset(6) };
    let mut writer = LzmaWriter::new_use_header(BufWriter::new(io::stdout()), &options, Some(bytes.len() as u64))?;
    writer.write_all(&bytes)?;
    writer.finish()?.flush()
}
